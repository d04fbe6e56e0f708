// Timers go by the time that Team says has passed, so a replay fires them in the same order without waiting.
type Callback = (...args: unknown[]) => void;

const LONGEST_MS = 2 ** 31 - 1;
/** After so many in a row, a yield takes a millisecond, so that a loop which watches the clock ends. */
const MAX_YIELDS = 1_000;

const timers = new Map<number, { due: number; run(): void }>();
let lastId = 0;
let elapsed = 0;
let yields = 0;
let origin: number | undefined;
let isRepeatable = true;

function earliest() {
  let first;
  for (const timer of timers.values()) if (!first || timer.due < first.due) first = timer;
  return first;
}

function schedule(id: number, ms: number, run: () => void): number {
  timers.set(id, { due: elapsed + ms, run });
  return id;
}

/** A timer of no length only yields, as libraries' queues do between writes. Unlike a sleep, it does not end a plan. */
function delay(ms: unknown): number {
  const asked = Math.min(Math.ceil(Number(ms)), LONGEST_MS);
  return asked > 0 ? asked : Number(++yields > MAX_YIELDS);
}

function clear(id: number): void {
  timers.delete(id);
}

export function startClock(repeatable: boolean): void {
  [origin, isRepeatable] = [Date.now(), repeatable];
}

export function setImmediate(callback: Callback, ...args: unknown[]): number {
  const id = ++lastId;
  return schedule(id, delay(0), () => (clear(id), callback(...args)));
}

export function advanceTo(ms: number): void {
  [elapsed, yields] = [ms, 0];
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
  // QuickJS's own counts from the day that the guest was built.
  performance: {
    now: (): number => (isRepeatable ? elapsed : Date.now() - (origin ?? 0)),
    get timeOrigin(): number {
      return origin ?? Date.now();
    },
  },
  clearTimeout: clear,
  clearInterval: clear,
  setTimeout(callback: Callback, ms?: number, ...args: unknown[]) {
    const id = ++lastId;
    return schedule(id, delay(ms), () => (clear(id), callback(...args)));
  },
  setInterval(callback: Callback, ms?: number, ...args: unknown[]) {
    const id = ++lastId;
    const tick = (): void => (schedule(id, delay(ms) || 1, tick), callback(...args));
    return schedule(id, delay(ms) || 1, tick);
  },
});
