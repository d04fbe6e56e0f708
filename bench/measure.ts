import { readdirSync, readFileSync } from 'node:fs';

export type Call = () => Promise<unknown>;

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

export const rounded = (value: number, digits = 1): number => Number(value.toFixed(digits));

interface Timing {
  count: number;
  p50: number;
  perSecond: number;
}

/** Makes calls from `callers` loops, each waiting for its reply, while there are `more` to make. */
async function time(call: Call, callers: number, more: () => boolean): Promise<Timing> {
  const times: number[] = [];
  const began = performance.now();
  const caller = async (): Promise<void> => {
    while (more()) {
      const started = performance.now();
      await call();
      times.push(performance.now() - started);
    }
  };
  await Promise.all(Array.from({ length: callers }, caller));
  const count = times.length;
  return { count, p50: median(times), perSecond: count / ((performance.now() - began) / 1000) };
}

export const load = (call: Call, count: number, callers: number): Promise<Timing> =>
  time(call, callers, () => count-- > 0);

export function loadFor(call: Call, ms: number, callers: number): Promise<Timing> {
  const end = performance.now() + ms;
  return time(call, callers, () => performance.now() < end);
}

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return ''; // The process has just ended.
  }
}

/** A process and all below it. Linux only, like the two readings that follow. */
export function family(pid: number): number[] {
  const parents = readdirSync('/proc').flatMap((name) =>
    /^\d+$/.test(name) ? [[Number(name), Number(stat(Number(name))[1])] as const] : [],
  );
  const members = [pid];
  for (const member of members)
    members.push(...parents.flatMap(([child, parent]) => (parent === member ? [child] : [])));
  return members;
}

const stat = (pid: number): string[] => read(`/proc/${pid}/stat`).split(') ').at(-1)?.split(' ') ?? [];
const sum = (values: number[]): number => values.reduce((total, value) => total + (value || 0), 0);

/** User and system time, with that of children that have ended. */
export function cpuMs(pids: number[]): number {
  return sum(pids.flatMap((pid) => stat(pid).slice(11, 15).map(Number))) * 10;
}

/** Proportional set size, so that shared pages count once. */
export function memoryMb(pids: number[]): number {
  return Math.round(
    sum(pids.map((pid) => Number(/^Pss:\s+(\d+)/m.exec(read(`/proc/${pid}/smaps_rollup`))?.[1]))) / 1024,
  );
}

/** The work's result, and the most memory that it added to these processes. */
export async function peakMb<T>(pids: () => number[], work: () => Promise<T>): Promise<[T, number]> {
  const before = memoryMb(pids());
  let peak = before;
  const weigh = () => (peak = Math.max(peak, memoryMb(pids())));
  const weighing = setInterval(weigh, 500);
  const result = await work().finally(() => clearInterval(weighing));
  return [result, weigh() - before];
}
