import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { ProxyAgent, request } from 'undici';
import { project } from '../tests/support/client.js';
import { OWNER, ZONES } from '../tests/support/installation.js';
import { type Call, load, median, rounded } from './measure.js';
import type { Peer } from './peers.js';
import type { Rig } from './rig.js';

const WRITES = 200;
const PROVIDER_MS = 50;
const WARM_UP_ROUNDS = 10;
const ROUNDS = 3;
const WAITING = 10_000;
const INBOX_PAGE = 20;
/** The default of TOKENWARD_QUEUE_LIMIT. */
const MOST_OF_A_KEY = 500;

const urlOf = ({ world }: Rig): string => `${ZONES}/${world.standIn.cloudflare.zones[0]?.id}/dns_records`;
const bodyOf = (n: number | string): string =>
  `{"type":"A","name":"n${n}.example.com","content":"192.0.2.1"}`;

/** Leaves a plan of `times` POSTs waiting. */
async function plan(
  rig: Rig,
  times: number,
  agent = rig.world.agent,
): Promise<{ id: string; request: { fingerprint: string } }> {
  const program = JSON.stringify([{ times, do: [{ call: `POST ${urlOf(rig)}`, body: bodyOf('$i') }] }]);
  const waiting = await agent.call('planner/dns', { program });
  assert.equal(waiting.write_counts.held, times);
  return waiting;
}

async function applying(rig: Rig): Promise<void> {
  const { standIn, owner } = rig.world;
  const dispatcher = new ProxyAgent({ uri: standIn.proxyUrl, requestTls: { ca: standIn.ca } });
  const headers = { authorization: 'Bearer bare', 'content-type': 'application/json' };
  const bareLoop: Call = async () => {
    for (let n = 0; n < WRITES; n++)
      await (await request(urlOf(rig), { dispatcher, method: 'POST', headers, body: bodyOf(n) })).body.json();
  };
  const round = async (): Promise<[ours: number, bare: number]> => {
    const waiting = await plan(rig, WRITES);
    const apply: Call = async () => {
      const { body } = await owner.respond(waiting, { password: OWNER.password });
      assert.deepEqual([body.status, body.write_counts.sent], ['succeeded', WRITES]);
    };
    return [(await load(apply, 1, 1)).p50, (await load(bareLoop, 1, 1)).p50];
  };
  const roundsAt = (providerMs: number, count: number) =>
    rig.world.intercepting(
      { host: 'api.cloudflare.com', method: 'POST' },
      () => sleep(providerMs, { status: 200, body: '{"success":true,"result":{"id":"1"}}' }),
      async () => {
        const rounds = [];
        while (rounds.length < count) rounds.push(await round());
        return rounds;
      },
    );
  await roundsAt(0, WARM_UP_ROUNDS);
  const rounds = await roundsAt(PROVIDER_MS, ROUNDS);
  await dispatcher.close();
  const ratio = median(rounds.map(([ours, bare]) => ours / bare));
  console.log(`\n${WRITES} POSTs to a provider that takes ${PROVIDER_MS} ms (median of ${ROUNDS} rounds).`);
  console.table({
    'From the approval to the end: seconds': {
      Tokenward: rounded(median(rounds.map(([ours]) => ours)) / 1000, 2),
      Baseline: rounded(median(rounds.map(([, bare]) => bare)) / 1000, 2),
      Ratio: rounded(ratio, 3),
      Target: 'at most 1.3',
      Met: ratio <= 1.3,
    },
  });
}

async function waiting(rig: Rig, bare: Peer): Promise<void> {
  const { owner, platform } = rig.world;
  const redis = new Redis(process.env.REDIS_URL ?? '');
  const page: Call = () => owner.ok('GET', `W/operations?status=waiting&order=oldest&limit=${INBOX_PAGE}`);
  const count: Call = async () => {
    const headers = { authorization: `Bearer ${owner.token}` };
    const { body } = await fetch(`${platform.url}/v1/workspaces/default/inbox`, { headers });
    const reader = body?.getReader();
    assert.match(Buffer.from((await reader?.read())?.value ?? []).toString(), /"waiting"/);
    await reader?.cancel();
  };
  const p50 = async (call: Call): Promise<number> => (await load(call, 200, 1)).p50;
  const figures = async () => ({
    "The inbox's first page": rounded(await p50(page)),
    'Its count': rounded(await p50(count)),
    'A read': rounded(await p50(() => rig.overMcp())),
    'The bare server': rounded(await p50(() => bare.call())),
    'Keys in Redis': await redis.dbsize(),
  });

  await load(() => plan(rig, 3), INBOX_PAGE, 1);
  for (const call of [page, count, () => rig.overMcp(), () => bare.call()]) await load(call, 1_000, 8);
  const few = await figures();
  for (let left = WAITING - INBOX_PAGE; left > 0; left -= MOST_OF_A_KEY) {
    const agent = await owner.newKey();
    await load(() => plan(rig, 3, agent), Math.min(left, MOST_OF_A_KEY), 16);
  }
  console.log('\np50 ms for one caller, by the number of waiting plans. Each has three writes.');
  console.table({ [INBOX_PAGE]: few, [WAITING]: await figures() });
  redis.disconnect();
}

export async function benchPlans(rig: Rig, bare: Peer): Promise<void> {
  const { world } = rig;
  const client = { ...world.standIn.cloudflare.client, enabled_scopes: ['dns.write'] };
  await world.owner.ok('PUT', '/v1/providers/cloudflare/client', client);
  await world.install(await project('planner'));
  await world.connect('planner');
  await applying(rig);
  await waiting(rig, bare);
}
