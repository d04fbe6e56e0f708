import assert from 'node:assert/strict';
import { type Call, load, median, memoryMb, rounded } from './measure.js';
import type { Peer } from './peers.js';
import type { Rig } from './rig.js';

const ASSISTANTS = 100;
const ROWS = 1_000_000;
const CALLS = 20_000;

/** The machine's speed drifts over minutes, so each p50 is also given in units of the bare server's, taken beside it. */
async function latency(bare: Peer, call: Call): Promise<{ 'p50 ms': number; relative: number }> {
  const rounds: [ours: number, bare: number][] = [];
  while (rounds.length < 5)
    rounds.push([(await load(call, 200, 1)).p50, (await load(() => bare.call(), 400, 1)).p50]);
  return {
    'p50 ms': rounded(median(rounds.map(([ours]) => ours))),
    relative: rounded(median(rounds.map(([ours, its]) => ours / its)), 2),
  };
}

/** Copies of real rows, in the same workspace. The events' sequence numbers are negative, which leaves the head alone. */
async function fill({ world }: Rig): Promise<void> {
  await world.sql(`
    WITH copies AS (
      INSERT INTO operations (id, workspace_id, caller_id, caller_kind, caller_name, assistant, digest, action, input, status, attempt, attempt_ends_at, result, created_at)
      SELECT gen_random_uuid(), workspace_id, caller_id, caller_kind, caller_name, assistant, digest, action, input, status, attempt, attempt_ends_at, result, now() - n * interval '1 s'
      FROM (SELECT * FROM operations WHERE status = 'succeeded' LIMIT 1) o, generate_series(1, ${ROWS}) n RETURNING id)
    INSERT INTO operation_credentials SELECT id, 'connection', 'cloudflare', gen_random_uuid() FROM copies;
    INSERT INTO audit_events (workspace_id, sequence, id, type, at, operation_id, details, hash, mac)
    SELECT workspace_id, -n, gen_random_uuid(), type, now() - n * interval '1 s', gen_random_uuid(), details, hash, mac
    FROM (SELECT * FROM audit_events WHERE type = 'provider.call' LIMIT 1) e, generate_series(1, ${ROWS}) n`);
  // A database that grew to this size over time would have had both.
  await world.sql('VACUUM ANALYZE');
  await world.sql('CHECKPOINT');
}

async function overload(rig: Rig): Promise<void> {
  const statuses: Record<number, number> = {};
  await load(
    async () => {
      const { status } = await rig.post('zones-python', 'wait=0');
      statuses[status] = (statuses[status] ?? 0) + 1;
    },
    3_000,
    32,
  );
  assert.deepEqual(Object.keys(statuses), ['202', '429']);
  console.log(
    `\nOverload, 3,000 calls that do not wait: ${statuses[202]} accepted, ${statuses[429]} refused with 429.`,
  );
}

export async function benchScale(rig: Rig, bare: Peer): Promise<void> {
  let turn = 0;
  const one: Call = () => rig.overMcp();
  const any: Call = () => rig.overMcp(`zones-${turn++ % ASSISTANTS}`);
  const memory = () =>
    Object.fromEntries(
      Object.entries(rig.parts())
        .slice(0, 4)
        .map(([part, pids]) => [part, memoryMb(pids)]),
    );
  const [latencies, memories]: [Record<string, object>, Record<string, object>] = [{}, {}];

  await load(() => bare.call(), 4_000, 16);
  await load(one, 3_000, 16);
  memories['2 Assistants'] = memory();
  latencies['2 Assistants'] = await latency(bare, one);

  await load(() => rig.install('typescript', `zones-${turn++}`), ASSISTANTS, 2);
  for (let made = CALLS / 4; made <= CALLS; made += CALLS / 4) {
    await load(any, CALLS / 4, 16);
    memories[`${ASSISTANTS} more, after ${made} calls`] = memory();
  }
  latencies[`${ASSISTANTS} more, called in turn`] = await latency(bare, any);

  await fill(rig);
  latencies['And a million operations and events'] = await latency(bare, any);

  console.log('\nMemory in MB, with 16 callers of TypeScript Actions.');
  console.table(memories);
  console.log('\nLatency of a TypeScript Action over MCP, one caller. Target: within 20% of the first row.');
  console.table(latencies);
  await overload(rig);
}
