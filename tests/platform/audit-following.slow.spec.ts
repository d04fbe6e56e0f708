import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from '@jest/globals';
import type { AuditEntry } from '@tokenward/api';
import { Webhook } from 'standardwebhooks';
import { Client } from '../support/client.js';
import { CLI, freePort, runToEnd, until } from '../support/processes.js';
import { onServers } from '../support/servers.js';
import { OWNER, useOwnWorld } from '../support/world.js';
import { API, json, post, usePlanner } from '../writes/planner.js';

const world = useOwnWorld();
const { run } = usePlanner(world);
const WAIT = { prefer: 'wait=60' };
/** Lets a request reach its wait. The tests hold whether or not it has. */
const SETTLE_MS = 300;

const end = async (reader = world.owner): Promise<string> =>
  (await reader.ok('GET', 'W/audit?order=newest&limit=1')).cursor;
const makeKey = (name: string, terms = {}, by = world.owner) => by.ok('POST', 'W/keys', { name, ...terms });

describe('an audit key', () => {
  it('is held until an event fits, and always gets a cursor', async () => {
    const [follower, cursor] = [await world.owner.newKey({ audit: true }), await end()];
    expect(await follower.ok('GET', `W/audit?cursor=${cursor}`)).toEqual({
      items: [],
      next_cursor: null,
      cursor,
    });
    const held = follower.ok('GET', `W/audit?cursor=${cursor}&type=key.revoked`, undefined, WAIT);
    await sleep(SETTLE_MS);
    const { id } = await makeKey('Short-lived');
    await world.owner.ok('DELETE', `W/keys/${id}`);
    const page = await held;
    expect(page).toMatchObject({ items: [{ type: 'key.revoked' }], next_cursor: null, cursor: await end() });
    expect(page.items[0].names).toEqual({ [id]: 'Short-lived', [page.items[0].details.actor]: OWNER.email });
    for (const headers of [WAIT, {}])
      expect(await follower.refusal('GET', 'W/audit?cursor=999999', undefined, headers)).toBe(
        '422 invalid_request',
      );
  });

  it('gets nothing once it is revoked during a wait', async () => {
    const { id, key } = await makeKey('Revoked', { audit: true });
    const held = new Client(world.platform.url, key).refusal(
      'GET',
      `W/audit?cursor=${await end()}`,
      undefined,
      WAIT,
    );
    await sleep(SETTLE_MS);
    await world.owner.ok('DELETE', `W/keys/${id}`);
    expect(await held).toBe('401 unauthenticated');
  });

  it('has a name for every id, when the key, the rule and the operation are gone', async () => {
    const [follower, { id, key }] = [await world.owner.newKey({ audit: true }), await makeKey('Writer')];
    const cursor = await end();
    const rule = await world.owner.ok('POST', 'W/rules', {
      effect: 'allow',
      assistant: 'planner',
      host: 'api.example.com',
    });
    const operation = await run([post('a')], 'planner/run', new Client(world.platform.url, key));
    expect(operation.status).toBe('succeeded');
    for (const path of [`W/rules/${rule.id}`, `W/keys/${id}`]) await world.owner.ok('DELETE', path);
    await world.sql('DELETE FROM operations WHERE id = $1', [operation.id]);

    const items: AuditEntry[] = (await follower.ok('GET', `W/audit?cursor=${cursor}`)).items;
    expect(items.find(({ type }) => type === 'provider.call')!.names).toEqual({
      [operation.id]: 'planner/run, called by Writer',
      [id]: 'Writer',
      [rule.id]: 'allow planner/*',
    });
    for (const { type, operation_id, details, names } of (await follower.ok('GET', 'W/audit?limit=1000'))
      .items) {
      const ids =
        JSON.stringify([operation_id, details]).match(/(?<=")[0-9a-f]{8}-[0-9a-f-]{27}(?=")/g) ?? [];
      expect([type, ids.filter((one) => !names[one])]).toEqual([type, []]);
    }
    expect((await follower.send('GET', 'W/audit/export?format=csv')).text).toContain(
      'planner/run, called by Writer',
    );
  });

  it('makes an export that verifies', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'tw-'));
    const file = join(folder, 'audit.jsonl');
    writeFileSync(
      file,
      (await (await world.owner.newKey({ audit: true })).send('GET', 'W/audit/export')).text,
    );
    const { stdout } = await runToEnd([CLI, 'audit', 'verify', '--file', file, '--json'], {});
    rmSync(folder, { recursive: true });
    expect(JSON.parse(stdout)).toMatchObject({ ok: true });
  });
});

it("a person's own events are shown to them, owners and audit keys, and to no other member", async () => {
  const [person, other] = [await world.newPerson(), await world.newPerson()];
  await world.sql(
    `INSERT INTO outbox (id, workspace_id, type, at, details) VALUES (gen_random_uuid(), 'default', 'stored_input.set', now(), $1)`,
    [JSON.stringify({ actor: person.id, personal: person.id, name: 'only-theirs' })],
  );
  const paths = [
    '?order=newest',
    '?type=stored_input.set',
    `?actor=${person.id}`,
    '?q=only-theirs',
    '/export',
    '/export?format=csv',
  ];
  const sees = (reader: Client) =>
    Promise.all(
      paths.map(async (path) => (await reader.send('GET', `W/audit${path}`)).text.includes('only-theirs')),
    );
  for (const reader of [person, world.owner, await world.owner.newKey({ audit: true })])
    expect(await sees(reader)).not.toContain(false);
  expect(await sees(other)).not.toContain(true);
  expect(await end(other)).toBe(await end());
});

it('the activity counts provider calls', async () => {
  const calls = async () => {
    await end();
    return (await world.owner.ok('GET', 'W/activity')).items.reduce(
      (sum: number, hour: { calls: number }) => sum + hour.calls,
      0,
    );
  };
  const before = await calls();
  await run([{ call: `GET ${API}/a` }, { call: `GET ${API}/b` }]);
  expect(await calls()).toBe(before + 2);
});

describe('a webhook', () => {
  it.each([
    { events: ['audit'], cursor: '999999' },
    { events: ['audit'], cursor: '-1' },
    { events: ['operation.ended'], cursor: '0' },
  ])('cannot have %j', async (terms) =>
    expect(await world.owner.refusal('POST', 'W/webhooks', { url: `${API}/hook`, ...terms })).toBe(
      '422 invalid_request',
    ),
  );

  it('gets the whole log in order across an outage and a crash, and so does a key', async () => {
    const owner = await world.newWorkspace();
    const follower = await owner.newKey({ audit: true });
    const taken: AuditEntry[] = [];
    let room = 2;
    const restore = world.standIn.intercept({ path: '/feed' }, ({ body }) => {
      if (taken.length >= room) return json(503, {});
      taken.push(JSON.parse(body.toString()).data);
      return json(200, {});
    });
    const hook = await owner.ok('POST', 'W/webhooks', { url: `${API}/feed`, events: ['audit'], cursor: '0' });
    const listed = async () => (await owner.ok('GET', 'W/webhooks')).items[0];
    await until(async () => (await listed()).last_failure);
    expect(await listed()).toMatchObject({ cursor: '2', last_failure: { message: 'It answered 503.' } });
    const before = await follower.ok('GET', 'W/audit');

    for (const name of ['One', 'Two', 'Three']) await makeKey(name, {}, owner);
    await world.platform.restart(undefined, 'SIGKILL');
    await makeKey('Four', {}, owner);
    room = Infinity;
    await world.platform.clock.advance(600);
    const last = await end(owner);
    await until(async () => (await listed()).cursor === last);
    restore();

    const whole = (await owner.ok('GET', 'W/audit?limit=1000')).items as AuditEntry[];
    expect(taken).toMatchObject(whole);
    const after = await follower.ok('GET', `W/audit?cursor=${before.cursor}`, undefined, WAIT);
    expect([...before.items, ...after.items]).toEqual(whole);
    const { body, headers } = world.standIn.requests.findLast(({ path }) => path === '/feed')!;
    const { 'webhook-id': id, 'webhook-timestamp': seconds } = headers as Record<string, string>;
    // Not `verify`, which would refuse the platform's clock.
    const signature = new Webhook(hook.secret).sign(id!, new Date(Number(seconds) * 1000), body.toString());
    expect(headers['webhook-signature']).toBe(signature);
  });
});

onServers('two Controllers', () => {
  it("wake each other's followers, and send a webhook each event once", async () => {
    const [port, internal] = [String(await freePort()), String(await freePort())];
    await world.platform.add('controller', { TOKENWARD_PORT: port, TOKENWARD_DOOR_PORT: internal });
    const owner = await world.newWorkspace();
    const far = new Client(
      `http://localhost:${port}`,
      (await owner.newKey({ audit: true })).token,
      owner.workspace,
    );
    const taken: number[] = [];
    world.standIn.intercept(
      { path: '/once' },
      ({ body }) => (taken.push(JSON.parse(body.toString()).data.sequence), json(200, {})),
    );

    const cursor = await end(owner);
    const held = far.ok('GET', `W/audit?cursor=${cursor}`, undefined, WAIT);
    await sleep(SETTLE_MS);
    await owner.ok('POST', 'W/webhooks', { url: `${API}/once`, events: ['audit'] });
    expect((await held).items).toMatchObject([{ type: 'webhook.created' }]);
    for (let n = 0; n < 20; n++) await makeKey(`Key ${n}`, {}, owner);
    await until(() => taken.length >= 21);
    expect(taken).toEqual(Array.from({ length: 21 }, (_, index) => Number(cursor) + 1 + index));
  });
});
