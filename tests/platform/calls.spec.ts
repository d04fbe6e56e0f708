import { beforeAll, describe, expect, it } from '@jest/globals';
import { Redis } from 'ioredis';
import { Client, project } from '../support/client.js';
import { withPython } from '../support/needs.js';
import { gate, until } from '../support/processes.js';
import { HAS_SERVERS } from '../support/servers.js';
import { useWorld, ZONES } from '../support/world.js';

describe('a call', () => {
  const world = useWorld();
  const API = { host: 'api.cloudflare.com' };
  const read = (...calls: string[]) => world.agent.call('probe/read', { calls });
  const lastRequest = () => world.standIn.requests.at(-1)!;
  const redisTraffic: string[] = [];

  beforeAll(async () => void (await world.install(await project('probe'))));

  it('is refused, with a link for the person, until the Integration is connected', async () => {
    const reply = await world.agent.send('POST', 'W/operations', {
      assistant: 'probe',
      action: 'read',
      input: { calls: [] },
    });
    expect(reply.body).toMatchObject({
      status: 409,
      code: 'integration_not_connected',
      url: `${world.platform.url}/w/${world.owner.workspace}/assistants/probe/connect/cloudflare`,
    });
  });

  it('reports a narrower grant, and refuses the routes that it lacks', async () => {
    expect(await world.connect('probe', { scopes: ['zone.read', 'offline_access'] })).toContain(
      'missing_scopes=dns.read',
    );
    expect((await world.agent.ok('GET', 'W/assistants/probe')).integrations).toMatchObject([
      { state: 'connected', missing_scopes: ['dns.read'] },
    ]);
    const operation = await read(`GET ${ZONES}/${world.standIn.cloudflare.zones[0]!.id}/dns_records`);
    expect(operation.result.replies).toEqual(['refused']);
    expect(await world.owner.events(operation.id)).toContainEqual(
      expect.objectContaining({
        type: 'provider.refused',
        details: expect.objectContaining({ reason: 'scope_not_granted' }),
      }),
    );
    await world.connect('probe');
  });

  it('reaches the provider with the bearer, and is audited without its query', async () => {
    const operation = await read(`GET ${ZONES}?name=example.com`);
    expect(operation).toMatchObject({
      status: 'succeeded',
      result: { replies: [expect.stringMatching(/^200 .*"active"/)] },
    });
    expect(world.standIn.cloudflare.secrets()).toContain(
      lastRequest().headers.authorization!.replace('Bearer ', ''),
    );

    const events = await world.owner.events(operation.id);
    expect(events.map(({ type }) => type)).toEqual([
      'operation.accepted',
      'attempt.started',
      'provider.call',
      'provider.reply',
      'operation.succeeded',
    ]);
    expect(events[2]!.details).toMatchObject({
      method: 'GET',
      host: 'api.cloudflare.com',
      path: '/client/v4/zones',
    });
    // The key's owner is named, by an address at that domain.
    expect(JSON.stringify(events)).not.toMatch(/(?<!@)example\.com/);
  });

  it('gets no bearer when the Action does not declare the Integration', async () => {
    await world.agent.call('probe/plain', { calls: [`GET ${ZONES}`] });
    expect(lastRequest()).toMatchObject(API);
    expect(lastRequest().headers.authorization).toBeUndefined();
  });

  it('gives the bearer to no other allowed host', async () => {
    await read(`GET ${ZONES}`, 'GET https://api.example.com/client/v4/zones');
    expect(lastRequest().host).toBe('api.example.com');
    expect(lastRequest().headers.authorization).toBeUndefined();
  });

  it('sends nothing to an undeclared host or an uncatalogued route', async () => {
    const before = world.standIn.requests.length;
    const operation = await read(
      'GET https://other.example.com/',
      'GET https://api.cloudflare.com/client/v4/user',
      `POST ${ZONES}`,
    );
    expect(operation.result.replies).toEqual(['refused', 'refused', 'refused']);
    expect(world.standIn.requests).toHaveLength(before);
    expect(
      (await world.owner.events(operation.id)).filter(({ type }) => type === 'provider.refused'),
    ).toHaveLength(3);
  });

  it.each([
    ['its body', (token: string) => ({ status: 200, body: token })],
    ['a header', (token: string) => ({ status: 200, headers: { 'x-seen': token } })],
    ['an error, in base64', (token: string) => ({ status: 500, body: btoa(`x${token}`) })],
  ])('discards a reply that echoes the token in %s', async (_, echo) => {
    const operation = await world.intercepting(
      API,
      ({ headers }) => echo(headers.authorization!),
      () => read(`GET ${ZONES}`),
    );
    expect(operation.result.replies).toEqual(['failed']);
  });

  it('shows the Action a redirect without following it', async () => {
    const redirect = () => ({ status: 302, headers: { location: 'https://api.example.com/' } });
    expect((await world.intercepting(API, redirect, () => read(`GET ${ZONES}`))).result.replies).toEqual([
      '302 ',
    ]);
    expect(lastRequest()).toMatchObject(API);
  });

  it('refreshes once for 50 calls that meet a dead token, and leaves no token in Redis', async () => {
    const redis = HAS_SERVERS ? new Redis(process.env.REDIS_URL!) : undefined;
    const monitor = await redis?.monitor();
    monitor?.on('monitor', (_time, args) => redisTraffic.push(args.join(' ')));
    const { cloudflare } = world.standIn;
    const before = cloudflare.refreshes;
    cloudflare.killAccessTokens();

    const operations = await Promise.all(Array.from({ length: 50 }, () => read(`GET ${ZONES}`)));
    monitor?.disconnect();
    redis?.disconnect();
    expect(operations.map(({ result, error }) => error ?? result.replies[0].slice(0, 3))).toEqual(
      Array(50).fill('200'),
    );
    expect(cloudflare.refreshes).toBe(before + 1);
    expect(redisTraffic.join().includes('provider.call')).toBe(HAS_SERVERS);
  });

  it('validates the input before it journals anything, and the result after', async () => {
    const reply = await world.agent.send('POST', 'W/operations', {
      assistant: 'probe',
      action: 'read',
      input: { calls: 'x', more: 1 },
    });
    expect(reply.body).toMatchObject({
      status: 422,
      code: 'invalid_input',
      detail: expect.stringContaining('input.calls'),
    });
    const lied = await read('lie');
    expect(lied).toMatchObject({ status: 'failed', error: { code: 'invalid_result' } });
    expect(lied.result).toBeUndefined();
  });

  withPython('in Python', () => {
    const python = (...calls: string[]) => world.agent.call('probe-python/read', { calls });

    it('has the same contract and the same result, on a connection of its own', async () => {
      const { contract } = await world.install(await project('probe-python'));
      expect(contract.actions).toEqual((await world.install(await project('probe'))).contract.actions);
      await expect(python()).rejects.toThrow('integration_not_connected');
      await world.connect('probe-python');
      const calls = [`GET ${ZONES}`, 'GET https://other.example.com/'];
      expect((await python(...calls)).result).toEqual((await read(...calls)).result);
    });
  });

  it('fails alone when it loops or hogs memory, in either language', async () => {
    const { items } = await world.owner.ok('GET', 'W/assistants');
    const misbehave = async ({ id }: { id: string }) => {
      const run = (call: string) => world.agent.call(`${id}/read`, { calls: [call] });
      const [loop, hog, fine] = await Promise.all([run('loop'), run('hog'), run(`GET ${ZONES}`)]);
      expect([loop.error.code, hog.error.code, fine.status]).toEqual([
        'timed_out',
        'out_of_memory',
        'succeeded',
      ]);
      expect((await run(`GET ${ZONES}`)).status).toBe('succeeded');
    };
    await Promise.all(items.map(misbehave));
  });

  it('is made once for one Idempotency-Key and caller', async () => {
    const key = { 'idempotency-key': 'once' };
    const call = (client: Client) => client.call('probe/plain', { calls: [] }, key);
    const ids = (await Promise.all([call(world.agent), call(world.agent), call(world.agent)])).map(
      ({ id }) => id,
    );
    expect(new Set(ids).size).toBe(1);
    expect((await call(world.owner)).id).not.toBe(ids[0]);
    const other = { assistant: 'probe', action: 'plain', input: { calls: ['raise'] } };
    expect(await world.agent.refusal('POST', 'W/operations', other, key)).toBe('422 idempotency_key_reused');
  });

  it('answers 202 while it runs, can be cancelled, and then writes nothing', async () => {
    const { open: release, opened: held } = gate();
    const input = { calls: ['GET https://api.example.com/slow', 'POST https://api.example.com/write'] };
    await world.intercepting(
      { path: '/slow' },
      (_, next) => held.then(next),
      async () => {
        const { status, body } = await world.agent.send('POST', 'W/operations', {
          assistant: 'probe',
          action: 'plain',
          input,
        });
        expect([status, body.status]).toEqual([202, 'queued']);
        await until(
          async () => (await world.agent.ok('GET', `W/operations/${body.id}`)).status === 'running',
        );
        expect((await world.agent.ok('POST', `W/operations/${body.id}/cancel`)).status).toBe('cancelled');
        release();
        await until(async () =>
          (await world.owner.events(body.id)).some(({ details }) => details.reason === 'attempt_superseded'),
        );
        expect((await world.agent.wait(body.id)).status).toBe('cancelled');
      },
    );
    expect(lastRequest().path).toBe('/slow');
  });

  it('leaves no credential in Redis, the database, a log, an audit event or a reply', async () => {
    await world.owner.ok('GET', 'W/audit?limit=1000');
    const stored = [redisTraffic.join(), await world.dump(), world.platform.logs()].join();
    expect(stored).toContain('provider.call');
    for (const secret of world.standIn.cloudflare.secrets())
      expect([stored, ...Client.replies].join()).not.toContain(secret);
    for (const token of [world.agent.token, world.owner.token]) expect(stored).not.toContain(token);
  });

  it('stops once the person disconnects, which revokes at the provider', async () => {
    expect(await world.owner.ok('DELETE', 'W/assistants/probe/integrations/cloudflare')).toEqual({
      revoked_at_provider: true,
    });
    const call = { assistant: 'probe', action: 'read', input: { calls: [] } };
    expect(await world.agent.refusal('POST', 'W/operations', call)).toBe('409 integration_not_connected');
    expect(await world.owner.ok('POST', 'W/audit/verify')).toMatchObject({ ok: true });
  });
});
