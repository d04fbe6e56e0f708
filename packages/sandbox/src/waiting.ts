import { performance as loop } from 'node:perf_hooks';

/** However busy this process is, a wait this many times as long counts as long. */
const MOST_STRETCH = 4;

/** A clock that runs only while this process has nothing to do. */
export const idleMs = (): number => loop.nodeTiming.idleTime;

/**
 * Calls `then` once a wait has lasted `ms`, and gives the function that cancels it. A process that is busy all the
 * while may itself be what holds the reply up, and would gain nothing by parking, so it waits longer.
 */
export function afterWaiting(ms: number, then: () => void): () => void {
  const [idleBefore, latest] = [idleMs(), performance.now() + ms * MOST_STRETCH];
  const timer = setTimeout(() => {
    if (performance.now() < latest && idleMs() - idleBefore < ms / MOST_STRETCH) timer.refresh();
    else then();
  }, ms);
  return () => clearTimeout(timer);
}
