import { type Call, cpuMs, load, median, rounded } from './measure.js';
import type { Rig } from './rig.js';

const ROUNDS = 5;
const CALLERS = 16;

interface Work {
  call: Call;
  /** Calls for one caller; four times as many are made by `callers`. */
  count: number;
  callers: number;
  /** Calls before any is timed, in which Node compiles the hot code. */
  warmUp: number;
}

/** Takes turns between a work and its baseline, so that a noisy moment does not fall on one alone. */
async function compare(ours: Work, baseline: Work) {
  const works = [ours, baseline];
  for (const { call, warmUp, callers } of works) await load(call, warmUp, callers);
  const rounds: { p50: number; perSecond: number }[][] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, { call, count, callers }] of works.entries()) {
      rounds[index]?.push({
        p50: (await load(call, count, 1)).p50,
        perSecond: (await load(call, count * 4, callers)).perSecond,
      });
    }
  }
  const row = (figure: 'p50' | 'perSecond', target: string, holds: (ratio: number) => boolean) => {
    const [mine = NaN, theirs = NaN] = rounds.map((results) =>
      median(results.map((result) => result[figure])),
    );
    return {
      Tokenward: rounded(mine),
      Baseline: rounded(theirs),
      Ratio: rounded(mine / theirs, 3),
      Target: target,
      Met: holds(mine / theirs),
    };
  };
  return row;
}

async function cpuPerCall(rig: Rig, call: Call, callers: number): Promise<Record<string, number>> {
  const COUNT = 500;
  const read = (): [string, number][] =>
    Object.entries(rig.parts()).map(([part, pids]) => [part, cpuMs(pids)]);
  const before = new Map(read());
  await load(call, COUNT, callers);
  return Object.fromEntries(
    read().map(([part, ms]) => [part, rounded((ms - (before.get(part) ?? 0)) / COUNT, 2)]),
  );
}

export async function benchSpeed(rig: Rig): Promise<void> {
  const python: Call = () => rig.overHttp('zones-python');
  const typescript: Call = () => rig.overMcp();
  const mcp = await compare(
    { call: typescript, count: 200, callers: CALLERS, warmUp: 5_000 },
    { call: () => bare.call(), count: 600, callers: CALLERS, warmUp: 5_000 },
  );
  // Taken now: the burst's sandbox processes end while Python is timed, and starting them again would be counted.
  const cpu = { 'TypeScript, 16 callers': await cpuPerCall(rig, typescript, CALLERS) };
  const http = await compare(
    { call: python, count: 100, callers: CALLERS, warmUp: 1_000 },
    { call: rig.freshPython, count: 10, callers: 2, warmUp: 20 },
  );

  console.log(`\nThe whole path beside its baselines (median of ${ROUNDS} rounds).`);
  console.table({
    'Python over HTTP: p50 ms, one caller': http('p50', 'at most 0.2', (ratio) => ratio <= 1 / 5),
    'Python over HTTP: calls/s, 16 callers': http('perSecond', 'at least 5', (ratio) => ratio >= 5),
    'TypeScript over MCP: p50 ms, one caller': mcp('p50', 'at most 6', (ratio) => ratio <= 6),
    'TypeScript over MCP: calls/s, 16 callers': mcp('perSecond', 'at least 0.143', (ratio) => ratio >= 1 / 7),
  });
  console.log('\nCPU ms for each call.');
  console.table({
    ...cpu,
    'TypeScript, one caller': await cpuPerCall(rig, typescript, 1),
    'Python, 16 callers': await cpuPerCall(rig, python, CALLERS),
    'Python, one caller': await cpuPerCall(rig, python, 1),
  });
}
