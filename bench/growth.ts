import assert from 'node:assert/strict';
import { type Files, project } from '../tests/support/client.js';
import { OWNER } from '../tests/support/installation.js';
import { type Call, load, peakMb, rounded } from './measure.js';
import type { Rig } from './rig.js';

const GROWTH = 10;

/** Ten times each usual size is close to its limit, where a cost that grows too fast shows most. */
interface Case {
  usual: number;
  /** Of each size. More of the usual one, so that both leave garbage enough to be collected. */
  calls: [usual: number, large: number];
  work(rig: Rig, size: number): Promise<Call> | Call;
}

const sizes = () => project('../../bench/assistants/sizes');

async function withActions(count: number, version: number): Promise<Files> {
  const {
    'shimpz.toml': manifest,
    'lib/record.ts': record = '',
    'actions/take.ts': take = '',
  } = await sizes();
  const actions = Array.from({ length: count }, (_, n) => [`actions/take-${n}.ts`, take]);
  const renamed = String(manifest).replace('"sizes"', `"many-${count}"`).replace('1.0.0', `1.0.${version}`);
  return { 'shimpz.toml': renamed, 'lib/record.ts': record, ...Object.fromEntries(actions) };
}

const CASES: Record<string, Case> = {
  'Input, records': {
    usual: 750,
    calls: [100, 10],
    work({ world }, size) {
      const records = Array.from({ length: size }, (_, n) => ({
        name: `n${n}.example.com`,
        content: '192.0.2.1',
        ttl: 300,
      }));
      return async () => assert.equal((await world.agent.call('sizes/take', { records })).result.count, size);
    },
  },
  'Result, records': {
    usual: 750,
    calls: [100, 10],
    work:
      ({ world }, count) =>
      async () =>
        assert.equal((await world.agent.call('sizes/give', { count })).result.records.length, count),
  },
  'Plan, writes': {
    usual: 200,
    calls: [5, 1],
    work:
      ({ world }, count) =>
      async () => {
        const waiting = await world.agent.call('sizes/write', { count });
        await world.owner.respond(waiting, { password: OWNER.password });
        assert.equal((await world.until(waiting.id, 'succeeded')).write_counts.sent, count);
      },
  },
  'Contract, Actions': {
    usual: 200,
    calls: [3, 1],
    work({ world }, count) {
      let version = 0;
      return async () => {
        assert.ok((await world.owner.install(await withActions(count, version++))).status < 300);
        const list = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
        const { result } = await world.agent.ok('POST', '/mcp?tools=all', list, {
          accept: 'application/json',
        });
        assert.ok(result.tools.length >= count);
        assert.equal((await world.agent.call(`many-${count}/take-0`, { records: [] })).result.count, 0);
      };
    },
  },
};

/** From a fresh start and one small call, so that the memory which the work adds is its own. */
async function measure(
  rig: Rig,
  { work }: Case,
  size: number,
  calls: number,
): Promise<{ ms: number; mb: number }> {
  await rig.world.platform.restart();
  await rig.world.agent.call('sizes/give', { count: 1 });
  const call = await work(rig, size);
  const [{ p50 }, mb] = await peakMb(
    () => Object.values(rig.parts()).flat(),
    () => load(call, calls, 1),
  );
  return { ms: p50, mb };
}

export async function benchGrowth(rigs: Rig[]): Promise<void> {
  for (const rig of rigs) {
    await rig.world.install(await sizes());
    const rows: Record<string, object> = {};
    for (const [name, one] of Object.entries(CASES)) {
      const [usual, large] = [
        await measure(rig, one, one.usual, one.calls[0]),
        await measure(rig, one, one.usual * GROWTH, one.calls[1]),
      ];
      const [time, memory] = [large.ms / usual.ms, large.mb / Math.max(1, usual.mb)];
      rows[`${name}: ${one.usual} and ${one.usual * GROWTH}`] = {
        'p50 ms': `${rounded(usual.ms)} and ${rounded(large.ms)}`,
        'Time ratio': rounded(time),
        'Added MB': `${usual.mb} and ${large.mb}`,
        'Memory ratio': rounded(memory),
        Met: time <= GROWTH && memory <= GROWTH,
      };
    }
    console.log(`\n${rig.mode}: ${GROWTH} times the work. Target: ratios of at most ${GROWTH}.`);
    console.table(rows);
  }
}
