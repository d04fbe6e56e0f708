// What libraries cost: in a warm call, in reads that go together, and in the memory of idle Assistants.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { readPackage } from '../apps/cli/src/pack/read.js';
import { type Files, project } from '../tests/support/client.js';
import { inRepo } from '../tests/support/processes.js';
import { type Call, load, median, memoryMb, rounded } from './measure.js';
import type { Rig } from './rig.js';

const LANGUAGES = ['typescript', 'python'] as const;
type Language = (typeof LANGUAGES)[number];

const ASSISTANTS = 100;
const ROUNDS = 5;
/** Longer than any idle process or instance is kept. */
const IDLE_MS = 45_000;

async function install({ world }: Rig, files: Files, id: string): Promise<void> {
  const manifest = Buffer.from(files['shimpz.toml'] ?? '').toString();
  await world.install({
    ...files,
    'shimpz.toml': manifest.replace(/^spec = \d\nid = .*/m, `spec = 2\nid = "${id}"`),
  });
  await world.connect(id);
}

async function p50s(calls: Call[], count: number): Promise<number[]> {
  const rounds = calls.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, call] of calls.entries()) rounds[index]?.push((await load(call, count, 1)).p50);
  return rounds.map(median);
}

async function speed(rig: Rig, language: Language) {
  const calls = [`with-${language}`, `without-${language}`].map((id) => () => rig.overHttp(id));
  for (const call of calls) await load(call, 500, 2);
  const [withThem = NaN, without = NaN] = await p50s(calls, 100);

  async function gather(): Promise<void> {
    const operation = await rig.world.agent.call(`with-${language}/gather`, {});
    assert.equal(operation.result?.read, 16, JSON.stringify(operation));
  }
  const [together = NaN] = await p50s([gather], 3);
  return {
    'p50 ms, with libraries': rounded(withThem),
    'with none': rounded(without),
    'Ratio (at most 2)': rounded(withThem / without, 2),
    '16 reads of 200 ms (under 600)': rounded(together, 0),
  };
}

async function idleMemory(rig: Rig): Promise<Record<string, number>> {
  await sleep(IDLE_MS);
  const parts = Object.entries(rig.parts()).slice(0, 4);
  const sizes = parts.map(([part, pids]) => [part, memoryMb(pids)] as const);
  return { ...Object.fromEntries(sizes), All: sizes.reduce((sum, [, size]) => sum + size, 0) };
}

export async function benchLibraries(rig: Rig): Promise<void> {
  rig.world.standIn.intercept({ path: '/slow' }, () => sleep(200, { status: 200, body: '{}' }));
  const packages: Files[] = [];
  const speeds: Record<string, object> = {};
  for (const language of LANGUAGES) {
    const files = Object.fromEntries(await readPackage(inRepo(`bench/assistants/${language}-libraries`), {}));
    packages.push(files);
    await install(rig, files, `with-${language}`);
    await install(rig, await project(`../../bench/assistants/${language}`), `without-${language}`);
    speeds[language] = await speed(rig, language);
  }
  console.log(`\nA warm call with zod and Octokit, or httpx and pydantic (median of ${ROUNDS} rounds).`);
  console.table(speeds);

  const few = await idleMemory(rig);
  let made = 0;
  async function addAndCall(): Promise<void> {
    const number = made++;
    await install(rig, packages[number % packages.length] ?? {}, `idle-${number}`);
    await rig.overHttp(`idle-${number}`);
  }
  await load(addAndCall, ASSISTANTS, 1);
  const many = await idleMemory(rig);
  console.log(
    `\nIdle memory in MB, once each Assistant has been called. The ratio is ${rounded(Number(many.All) / Number(few.All), 2)} (at most 1.2).`,
  );
  console.table({ 'One for each language': few, [`${ASSISTANTS} more`]: many });
}
