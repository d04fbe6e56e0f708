import { execFile, execFileSync } from 'node:child_process';
import { promisify } from 'node:util';
import type { StandIn } from '@tokenward/stand-in';
import { type Call, cpuMs, loadFor, median, rounded } from './measure.js';
import { type Peer, startExecutor } from './peers.js';
import type { Rig } from './rig.js';

const ROUNDS = 5;
const CALLERS = 16;
/** Every contestant gets the same times. In the warm-up, Node and Bun compile the hot code. */
const MS = { warmUp: 15_000, settle: 3_000, alone: 1_500, together: 3_000 };

interface Work {
  call: Call;
  /** The process ids of each part, but for the callers. */
  parts(): Record<string, number[]>;
  callers?: number;
}

interface Round {
  p50: number;
  perSecond: number;
  /** Processor milliseconds for each call of many callers, by part. */
  cpu: Record<string, number>;
}

async function timeRound({ call, parts, callers = CALLERS }: Work): Promise<Round> {
  // A process that has sat idle through the others' turns has let go of its caches and helpers.
  await loadFor(call, MS.settle, callers);
  const read = () => Object.entries({ ...parts(), 'Callers and stand-in': [process.pid] });
  const before = new Map(read().map(([part, pids]) => [part, cpuMs(pids)]));
  const { perSecond, count } = await loadFor(call, MS.together, callers);
  const cpu = read().map(([part, pids]) => [part, (cpuMs(pids) - (before.get(part) ?? 0)) / count]);
  return { perSecond, cpu: Object.fromEntries(cpu), p50: (await loadFor(call, MS.alone, 1)).p50 };
}

/** The works take turns, so that a noisy minute does not fall on one alone. */
async function inTurns(works: Work[]): Promise<Map<Work, Round[]>> {
  for (const { call, callers = CALLERS } of works) await loadFor(call, MS.warmUp, callers);
  const rounds = new Map(works.map((work): [Work, Round[]] => [work, []]));
  for (let round = 0; round < ROUNDS; round++)
    for (const [work, results] of rounds) results.push(await timeRound(work));
  return rounds;
}

function freshPython(): Work {
  // The interpreter itself, not a version manager's shim.
  const asked = ['-c', 'import sys; print(sys.executable)'];
  const python = execFileSync(process.env.TOKENWARD_PYTHON ?? 'python3', asked, { encoding: 'utf8' }).trim();
  const call = () => promisify(execFile)(python, ['-I', '-c', 'import asyncio, json, typing']);
  return { call, parts: () => ({}), callers: 2 };
}

export async function benchSpeed(rigs: Rig[], barePeer: Peer, standIn: StandIn): Promise<void> {
  const executorPeer = await startExecutor(standIn);
  const workOf = ({ call, pid }: Peer): Work => ({ call, parts: () => ({ 'The one process': [pid] }) });
  const [executor, bare, interpreter] = [workOf(executorPeer), workOf(barePeer), freshPython()];
  const modes = rigs.map(({ mode, parts, overMcp, overHttp }) => ({
    mode,
    typescript: { call: () => overMcp(), parts },
    imported: { call: () => overMcp('zones-imported'), parts },
    python: { call: () => overHttp('zones-python'), parts },
  }));
  const of = (kind: 'typescript' | 'imported' | 'python'): Work[] => modes.map((works) => works[kind]);
  const rounds = new Map([
    ...(await inTurns([...of('typescript'), executor, ...of('imported'), bare]).finally(executorPeer.close)),
    ...(await inTurns([...of('python'), interpreter])),
  ]);

  const values = (work: Work, figure: 'p50' | 'perSecond') =>
    (rounds.get(work) ?? []).map((round) => round[figure]);
  /** The ratio is the median of the rounds' own, each of two figures that were taken within a minute. */
  function row(
    figure: 'p50' | 'perSecond',
    ours: Work,
    theirs: Work,
    target: { least: number } | { most: number },
  ) {
    const [mine, other] = [values(ours, figure), values(theirs, figure)];
    const inverse = figure === 'p50' && 'least' in target;
    const ratios = mine.map((value, round) => (value / (other[round] ?? NaN)) ** (inverse ? -1 : 1));
    const ratio = median(ratios);
    return {
      Tokenward: rounded(median(mine)),
      Baseline: rounded(median(other)),
      Ratio: rounded(ratio, 2),
      Range: `${rounded(Math.min(...ratios), 2)} to ${rounded(Math.max(...ratios), 2)}`,
      Target: 'least' in target ? `at least ${target.least}` : `at most ${target.most}`,
      Met: 'least' in target ? ratio >= target.least : ratio <= target.most,
    };
  }
  for (const { mode, typescript, imported, python } of modes) {
    console.log(`\n${mode}, beside its baselines (median of ${ROUNDS} rounds).`);
    console.table({
      'TypeScript, Executor: p50 ms, one caller': row('p50', typescript, executor, { least: 1.5 }),
      'TypeScript, Executor: calls/s, 16 callers': row('perSecond', typescript, executor, { least: 1.5 }),
      'Imported, bare server: p50 ms, one caller': row('p50', imported, bare, { most: 3 }),
      'Python, fresh interpreter: calls/s, 16 callers': row('perSecond', python, interpreter, { least: 7 }),
    });
  }

  const cpuOf = (work: Work) => {
    const all = (rounds.get(work) ?? []).map(({ cpu }) => cpu);
    const parts = Object.keys(all[0] ?? {});
    return Object.fromEntries(
      parts.map((part) => [part, rounded(median(all.map((cpu) => cpu[part] ?? 0)), 2)]),
    );
  };
  console.log('\nProcessor ms for each call, with 16 callers.');
  console.table({
    ...Object.fromEntries(
      modes.flatMap(({ mode, ...works }) =>
        Object.entries(works).map(([kind, work]) => [`${mode}, ${kind}`, cpuOf(work)]),
      ),
    ),
    Executor: cpuOf(executor),
    'The bare server': cpuOf(bare),
  });
}
