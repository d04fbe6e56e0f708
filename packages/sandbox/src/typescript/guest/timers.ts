// Timers go by the time that Team says has passed, so a replay fires them in the same order without waiting.
type Callback = (...args: unknown[]) => void;

const LONGEST_MS = 2 ** 31 - 1;

const timers = new Map<number, { due: number; run(): void }>();
let lastId = 0;
let elapsed = 0;

function earliest() {
  let first;
  for (const timer of timers.values()) if (!first || timer.due < first.due) first = timer;
  return first;
}

function schedule(id: number, ms: unknown, run: () => void): number {
  timers.set(id, { due: elapsed + Math.min(Math.max(1, Math.ceil(Number(ms)) || 0), LONGEST_MS), run });
  return id;
}

function clear(id: number): void {
  timers.delete(id);
}

export const timeElapsed = (): number => elapsed;

export function advanceTo(ms: number): void {
  elapsed = ms;
}

/** How far off the earliest timer is, if there is one. */
export function nextTimerMs(): number | undefined {
  const timer = earliest();
  return timer && Math.max(0, timer.due - elapsed);
}

/** Runs one timer, so that promises settle before the next. */
export function fireTimer(): void {
  const timer = earliest();
  if (timer && timer.due <= elapsed) timer.run();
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
