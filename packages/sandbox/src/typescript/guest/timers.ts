import { host } from './host.js';

type Callback = (...args: unknown[]) => void;

const LONGEST_MS = 2 ** 31 - 1;

const timers = new Map<number, { due: number; run(): void }>();
let lastId = 0;

function earliest() {
  let first;
  for (const timer of timers.values()) if (!first || timer.due < first.due) first = timer;
  return first;
}

/** The host keeps one timer, for the earliest of ours. */
function arm(): void {
  const timer = earliest();
  host('wake', timer ? String(Math.max(0, timer.due - Date.now())) : '');
}

function schedule(id: number, ms: unknown, run: () => void): number {
  timers.set(id, { due: Date.now() + Math.min(Math.max(1, Number(ms) || 0), LONGEST_MS), run });
  arm();
  return id;
}

function clear(id: number): void {
  timers.delete(id);
  arm();
}

/** Runs one timer, so that promises settle before the next. */
export function wake(): void {
  const timer = earliest();
  if (timer && timer.due <= Date.now()) timer.run();
  else arm();
}

Object.assign(globalThis, {
  clearTimeout: clear,
  clearInterval: clear,
  setTimeout(callback: Callback, ms?: number, ...args: unknown[]) {
    const id = ++lastId;
    return schedule(id, ms, () => (clear(id), callback(...args)));
  },
  setInterval(callback: Callback, ms?: number, ...args: unknown[]) {
    const id = ++lastId;
    const tick = (): void => (schedule(id, ms, tick), callback(...args));
    return schedule(id, ms, tick);
  },
});
