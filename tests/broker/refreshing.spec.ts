import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import type { Interceptor } from '@tokenward/stand-in';
import { until } from '../support/processes.js';
import { onServers } from '../support/servers.js';
import { type BrokerProcess, isUp } from './process.js';
import {
  amend,
  type Integration,
  BY_PERSON,
  jsonReply,
  refusal,
  SCOPES,
  startWorld,
  type World,
} from './world.js';

let world: World;
let zones: Integration;

beforeAll(async () => {
  world = await startWorld();
}, 120_000);
afterAll(() => world.close());
beforeEach(async () => {
  await world.reset();
  zones = world.integration();
  await zones.connect();
});
afterEach(async () => expect(await world.leaks()).toEqual([]));

const refreshes = () => world.standIn.cloudflare.refreshes;
const issued = (generation: number) => ({ status: 200, body: { generation } });
const triesAtProvider = () =>
  world.standIn.requests.filter(({ body }) => String(body).includes('grant_type=refresh_token')).length;

/** Starts a refresh that the provider performs, and holds back its reply. */
async function heldRefresh(broker?: BrokerProcess) {
  let release: (() => void) | undefined;
  const remove = world.intercept(async (_request, next) => {
    remove();
    const reply = await next();
    await new Promise<void>((resolve) => (release = resolve));
    return reply;
  });
  const answer = zones.token({ broker });
  return { answer, release: await until(() => release) };
}

async function expectOneRefreshFor50Calls(brokers: (BrokerProcess | undefined)[]): Promise<void> {
  world.intercept((_request, next) => sleep(300).then(next));
  await zones.expire();
  const grant = await zones.grant();
  const answers = await Promise.all(
    Array.from({ length: 50 }, (_, index) => zones.token({ grant, broker: brokers[index % brokers.length] })),
  );
  expect(answers[0]).toMatchObject(issued(2));
  expect(answers).toEqual(Array(50).fill(answers[0]));
  expect(refreshes()).toBe(1);
  expect(await zones.token({ dead_generation: 2 })).toMatchObject(issued(3));
}

describe('a refresh', () => {
  it('happens once for 50 calls at once', () => expectOneRefreshFor50Calls([undefined]));

  it('comes shortly before expiry, and is audited', async () => {
    const { expires_at, refresh_at } = await zones.row();
    expect(expires_at - refresh_at).toBe(90_000);
    expect(await zones.token()).toMatchObject(issued(1));
    await zones.set(`refresh_at = '2000-01-01'`);
    expect(await zones.token()).toMatchObject(issued(2));
    expect((await zones.event('integration.refreshed')).details).toEqual({
      assistant: 'zones',
      provider: 'cloudflare',
      scopes: SCOPES,
      ...BY_PERSON,
    });
  });

  it('does not come on every call for a token with a short life', async () => {
    world.standIn.cloudflare.accessTokenSeconds = 60;
    await zones.connect();
    expect([await zones.token(), await zones.token()]).toMatchObject([issued(1), issued(1)]);
  });

  it('follows a dead token only while that token is the current one', async () => {
    expect(await zones.token({ dead_generation: 1 })).toMatchObject(issued(2));
    expect(await zones.token({ dead_generation: 1 })).toMatchObject(issued(2));
    expect(refreshes()).toBe(1);
  });

  it('waits for a dead token when the provider gave no lifetime', async () => {
    world.intercept(amend({ expires_in: undefined }));
    await zones.connect();
    expect(await zones.row()).toMatchObject({ expires_at: null });
    expect(await zones.token()).toMatchObject(issued(1));
    expect(await zones.token({ dead_generation: 1 })).toMatchObject(issued(2));
  });

  it('takes a lifetime of 0 as expired, and does not loop on it', async () => {
    world.intercept(amend({ expires_in: 0 }));
    await zones.connect();
    expect(await zones.token()).toMatchObject(issued(2));
    expect(refreshes()).toBe(1);
  });

  it('keeps the refresh token when the reply has none', async () => {
    const remove = world.intercept(() =>
      jsonReply(200, { access_token: 'second', refresh_token: '', scope: 'zone.read' }),
    );
    expect((await zones.token({ dead_generation: 1 })).body).toMatchObject({
      access_token: 'second',
      generation: 2,
      granted_scopes: SCOPES,
    });
    remove();
    expect(await zones.token({ dead_generation: 2 })).toMatchObject(issued(3));
  });

  it('may narrow the scopes and never widens them', async () => {
    world.intercept(amend({ scope: 'dns.read' }));
    expect((await zones.token({ dead_generation: 1 })).body.granted_scopes).toEqual(['offline_access']);
  });
});

describe('a token with no refresh token', () => {
  beforeEach(async () => void (await zones.connect(['zone.read'])));
  const ended = refusal(409, 'credential_missing');

  it('ends its connection when the provider calls it dead, but not when an Action has provoked that', async () => {
    expect(await zones.token({ dead_generation: 1 })).toMatchObject(issued(1));
    world.standIn.cloudflare.killAccessTokens();
    const mend = world.intercept(() => ({ status: 503 }), { host: 'api.cloudflare.com' });
    expect(await zones.token({ dead_generation: 1 })).toMatchObject(issued(1));
    mend();
    expect(await zones.token({ dead_generation: 1 })).toMatchObject(ended);
    expect(await zones.row()).toMatchObject({ broken: true });
  });

  it('ends its connection when it expires, with no call', async () => {
    await zones.set(`expires_at = now() + interval '1 minute'`);
    await zones.check();
    await until(async () => zones.row().then((row) => Number(row.check_at) === Number(row.expires_at)));
    await zones.set(`expires_at = '2000-01-01', check_at = '2000-01-01'`);
    await until(async () => (await zones.row()).broken);
    expect(await zones.token()).toMatchObject(ended);
  });
});

describe('a check', () => {
  it('refreshes only a token that does not work, and learns that the grant is gone', async () => {
    await zones.check();
    expect(refreshes()).toBe(0);
    world.standIn.cloudflare.killAccessTokens();
    world.intercept(() => jsonReply(400, { error: 'invalid_grant' }));
    await zones.check();
    expect(await zones.row()).toMatchObject({ broken: true });
  });
});

describe('a refresh that fails', () => {
  it('ends the connection when the provider says that the grant is gone', async () => {
    const remove = world.intercept(() => jsonReply(400, { error: 'invalid_grant' }));
    await zones.expire();
    expect([await zones.token(), await zones.token()]).toMatchObject(
      Array(2).fill(refusal(409, 'credential_missing')),
    );
    expect(triesAtProvider()).toBe(1);
    expect((await zones.event('integration.refresh_failed')).details).toMatchObject({
      reason: 'invalid_grant',
      broken: true,
    });
    remove();
    await zones.connect();
    expect(await zones.token()).toMatchObject(issued(1));
  });

  it.each<[string, Interceptor]>([
    ['a 403 page', () => ({ status: 403, headers: { 'content-type': 'text/html' }, body: 'invalid_grant' })],
    ['a 429', () => jsonReply(429, { error: 'slow_down' })],
    ['a 500', () => jsonReply(500, { error: 'invalid_grant' })],
    ['a cut connection', () => 'drop'],
    [
      'an error that quotes the request',
      ({ body }) => jsonReply(400, { error: String(body), error_description: String(body) }),
    ],
  ])('backs off after %s, and then recovers', async (_name, interceptor) => {
    const remove = world.intercept(interceptor);
    await zones.expire();
    await zones.set('failures = 5');
    expect([await zones.token(), await zones.token()]).toMatchObject(
      Array(2).fill(refusal(503, 'provider_unavailable')),
    );
    expect(triesAtProvider()).toBe(1);
    expect((await zones.event('integration.refresh_failed')).details).toMatchObject({ broken: false });
    remove();
    await zones.set(`retry_at = '2000-01-01'`);
    expect(await zones.token()).toMatchObject(issued(2));
    expect(await zones.row()).toMatchObject({ failures: 0 });
  });

  it('goes on serving a token that is still valid', async () => {
    world.intercept(() => ({ status: 502 }));
    await zones.set(`refresh_at = '2000-01-01', failures = 5`);
    expect([await zones.token(), await zones.token()]).toMatchObject([issued(1), issued(1)]);
    expect(triesAtProvider()).toBe(1);
  });

  it("survives the operator's wrong client secret", async () => {
    await world.putClient({ client_secret: 'mistyped' });
    await zones.expire();
    expect(await zones.token()).toMatchObject(refusal(503, 'provider_unavailable'));
    expect((await zones.event('integration.refresh_failed')).details).toMatchObject({
      reason: 'invalid_client',
    });
    await world.putClient();
    expect(await zones.token()).toMatchObject(issued(2));
  });

  it('keeps tokens that it cannot save until it can, and releases none before', async () => {
    await world.sql(`ALTER TABLE connections ADD CONSTRAINT unsavable CHECK (generation = 1) NOT VALID`);
    await zones.set(`refresh_at = '2000-01-01'`);
    const meanwhile = await zones.token();
    await world.sql('ALTER TABLE connections DROP CONSTRAINT unsavable');
    expect(meanwhile).toMatchObject(issued(1));
    expect(await zones.token({ dead_generation: 1 })).toMatchObject(issued(2));
    expect(refreshes()).toBe(1);
  });
});

describe('a refresh under way', () => {
  it('does not bring back a revoked connection, which is not called revoked until what it gets is', async () => {
    await zones.expire();
    const { answer, release } = await heldRefresh();
    const late = world.standIn.cloudflare.secrets().at(-1)!;
    const revoking = zones.revoke();
    await until(async () => !(await zones.row()));
    await zones.check();
    expect(world.standIn.cloudflare.revocations).toBe(0);
    release();
    expect(await answer).toMatchObject(refusal(409, 'credential_missing'));
    expect((await revoking).body).toEqual({ revoked_at_provider: true });
    expect(await zones.row()).toBeUndefined();
    expect(
      world.standIn.requests.filter(({ path, body }) => path === '/oauth2/revoke' && body.includes(late)),
    ).toHaveLength(1);
  });

  it('does not overwrite a new consent', async () => {
    await zones.expire();
    const { answer, release } = await heldRefresh();
    await zones.connect();
    const reconnected = await zones.row();
    release();
    expect(await answer).toMatchObject(refusal(409, 'credential_missing'));
    expect(await zones.row()).toEqual(reconnected);
    expect(world.standIn.cloudflare.revocations).toBe(0);
  });

  it('holds up no call for a token that is still valid', async () => {
    await zones.set(`refresh_at = '2000-01-01'`);
    const { answer, release } = await heldRefresh();
    expect(await zones.token()).toMatchObject(issued(1));
    release();
    expect(await answer).toMatchObject(issued(2));
  });
});

describe('two brokers', () => {
  let second: BrokerProcess;
  beforeAll(async () => {
    second = await world.addBroker();
  });

  it('refresh once for 50 calls at once', () => expectOneRefreshFor50Calls([undefined, second]));

  it('take over the lease of one that died', async () => {
    await zones.expire();
    await zones.set(`lease_holder = gen_random_uuid(), lease_until = '2100-01-01'`);
    const answer = zones.token({ broker: second });
    await sleep(300);
    expect(refreshes()).toBe(0);
    await zones.set(`lease_until = '2000-01-01'`);
    expect(await answer).toMatchObject(issued(2));
  });

  it('say that a refresh was interrupted, if the one that died had spent the token', async () => {
    world.intercept(() => jsonReply(400, { error: 'invalid_grant' }));
    await zones.expire();
    await zones.set(`lease_holder = gen_random_uuid(), lease_until = now() - interval '1 second'`);
    expect(await zones.token({ broker: second })).toMatchObject(refusal(409, 'credential_missing'));
    expect((await zones.event('integration.refresh_failed')).details).toMatchObject({
      reason: 'refresh_interrupted',
      broken: true,
    });
  });

  onServers('with PostgreSQL', () => {
    it('wait for a holder that is frozen, with the new tokens on their way to it', async () => {
      await zones.expire();
      const { answer, release } = await heldRefresh(second);
      second.signal('SIGSTOP');
      release();
      await sleep(200);
      await zones.set('lease_until = now()');
      const other = zones.token();
      // A takeover would have come by now.
      await sleep(4_000);
      second.signal('SIGCONT');
      expect([await answer, await other]).toMatchObject([issued(2), issued(2)]);
      expect(refreshes()).toBe(1);
    });
  });

  it('leave a lapsed lease to a holder that is still alive', async () => {
    await zones.expire();
    const { answer, release } = await heldRefresh();
    await zones.set(`lease_until = '2000-01-01'`);
    const other = zones.token({ broker: second });
    await until(async () => (await zones.row()).lease_until > new Date());
    release();
    expect([await answer, await other]).toMatchObject([issued(2), issued(2)]);
    expect(refreshes()).toBe(1);
  });

  it('lose no refresh token when one is stopped in the middle', async () => {
    await zones.expire();
    const { answer, release } = await heldRefresh(second);
    const stopped = second.stop();
    await until(async () => !(await isUp(second.url)));
    release();
    await Promise.all([answer, stopped]);
    expect(await zones.token({ dead_generation: 2 })).toMatchObject(issued(3));
  });
});
