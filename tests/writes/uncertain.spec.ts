import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import type { StandInRequest } from '@tokenward/stand-in';
import { forgetRedis } from '../support/platform.js';
import { gate, until } from '../support/processes.js';
import { onServers } from '../support/servers.js';
import { OWNER, useWorld, ZONES } from '../support/world.js';

const world = useWorld({ TOKENWARD_ATTEMPT_SECONDS: '3' });
const WRITE = 'POST https://api.example.com/write';
const call = (action: string, ...calls: string[]) => world.agent.call(`writer/${action}`, { calls });
const sent = (path: string) => world.standIn.requests.filter((request) => request.path === path);
const failing = <T>(during: () => Promise<T>) => world.intercepting({ path: '/write' }, () => 'drop', during);

beforeAll(async () => void (await world.installWriter()));
beforeEach(() => void (world.standIn.requests.length = 0));

describe('an attempt that fails', () => {
  it('is plain failed after reads, and uncertain after a call that may write', async () => {
    expect((await call('unasked', `GET ${ZONES}`, 'raise')).status).toBe('failed');
    expect((await call('unasked', world.dnsWrite, 'raise')).status).toBe('failed');
    expect((await call('unasked', WRITE, 'raise')).status).toBe('uncertain');
    expect((await failing(() => call('unasked', WRITE))).status).toBe('uncertain');
    expect(sent('/write')).toHaveLength(2);
  });

  it('is settled by a person, who must wait out the deadline to say that nothing happened', async () => {
    const [first, second] = [await call('unasked', WRITE, 'raise'), await call('unasked', WRITE, 'raise')];
    const settle = (id: string, body: object, client = world.owner) =>
      client.send('POST', `W/operations/${id}/settlement`, body);
    expect((await settle(second.id, { outcome: 'not_occurred' })).body.code).toBe('too_early');
    expect((await settle(first.id, { outcome: 'occurred' }, world.agent)).status).toBe(403);
    expect((await settle(first.id, { outcome: 'occurred', result: { replies: 1 } })).status).toBe(422);
    expect((await settle(first.id, { outcome: 'occurred' })).body.status).toBe('succeeded');
    expect((await settle(first.id, { outcome: 'not_occurred' })).body.code).toBe('not_uncertain');
    await world.sql('UPDATE operations SET due_at = now() WHERE id = $1', [second.id]);
    expect((await settle(second.id, { outcome: 'not_occurred' })).body).toMatchObject({
      status: 'failed',
      error: { code: 'not_occurred' },
    });
  });

  it('is settled by its verifier, unless that is inconclusive', async () => {
    const findings = [
      { outcome: 'occurred', found: { replies: ['recovered'] } },
      { outcome: 'not_occurred' },
      { outcome: 'inconclusive' },
    ];
    const ids: string[] = [];
    const restore = world.standIn.intercept({ path: /^\/look/ }, ({ path }) => ({
      status: 200,
      body: JSON.stringify(findings[ids.indexOf(path.slice(6))]),
    }));
    while (ids.length < 3) ids.push((await failing(() => call('verified', WRITE))).id);
    expect((await world.until(ids[0]!, 'succeeded')).result).toEqual({ replies: ['recovered'] });
    expect((await world.until(ids[1]!, 'failed')).error.code).toBe('not_occurred');
    await until(
      async () =>
        (await world.owner.ok('GET', 'W/operations?action=look&status=succeeded')).items.length >= 3,
    );
    restore();
    expect((await world.agent.wait(ids[2]!)).status).toBe('uncertain');
    expect(sent('/write')).toHaveLength(3);
    expect((await world.agent.ok('GET', 'W/operations?action=look')).items).toEqual([]);
  });

  it('is retried with the same key under declared idempotency, a bounded number of times', async () => {
    const recovered = await world.intercepting(
      { path: '/write' },
      (_, next) => (sent('/write').length < 2 ? 'drop' : next()),
      () => call('keyed', `${WRITE} keyed`),
    );
    expect(recovered).toMatchObject({ status: 'succeeded', attempts: 2 });
    expect(sent('/write').map(({ headers }) => headers['idempotency-key'])).toEqual([
      recovered.id,
      recovered.id,
    ]);
    expect(await failing(() => call('keyed', `${WRITE} keyed`))).toMatchObject({
      status: 'uncertain',
      attempts: 3,
    });
  });

  it('is not retried once it has been cancelled', async () => {
    const cancelFirst = async ({ headers }: StandInRequest) => {
      await world.owner.ok('POST', `W/operations/${headers['idempotency-key']}/cancel`);
      return 'drop' as const;
    };
    const operation = await world.intercepting({ path: '/write' }, cancelFirst, () =>
      call('keyed', `${WRITE} keyed`),
    );
    expect(operation).toMatchObject({ status: 'uncertain', attempts: 1 });
  });

  it('is not retried when any write lacked the key', async () => {
    for (const calls of [[WRITE], [`${WRITE} keyed`, WRITE], [WRITE, `${WRITE} keyed`]]) {
      expect(await call('keyed', ...calls, 'raise')).toMatchObject({ status: 'uncertain', attempts: 1 });
    }
  });
});

onServers('a DNS write whose Team', () => {
  const team = () => world.platform.apps.team.at(-1)!;
  const writes = () => world.standIn.cloudflare.writes.length;
  const READ = `GET ${ZONES}`;

  /** Approves the calls, and holds up the first request that matches until `strike` is done. */
  async function struck(
    calls: string[],
    method: string,
    when: 'before' | 'after',
    strike: () => Promise<unknown>,
  ) {
    const [reached, held] = [gate(), gate()];
    const restore = world.standIn.intercept({ host: 'api.cloudflare.com', method }, async (_, next) => {
      restore();
      const reply = when === 'after' ? await next() : undefined;
      reached.open();
      await held.opened;
      return reply ?? next();
    });
    const { id, request } = await call('password', ...calls);
    await world.owner.ok('POST', `W/operations/${id}/response`, {
      fingerprint: request.fingerprint,
      password: OWNER.password,
    });
    await reached.opened;
    await strike();
    held.open();
    return id;
  }
  const kill = () =>
    team()
      .stop('SIGKILL')
      .then(() => world.platform.add('team'));

  it.each([
    ['before it', () => [READ, world.dnsWrite], 'GET', 'before', 'succeeded'],
    ['during it', () => [world.dnsWrite], 'POST', 'before', 'uncertain'],
    ['before its reply', () => [world.dnsWrite], 'POST', 'after', 'uncertain'],
    ['after it', () => [world.dnsWrite, READ], 'GET', 'before', 'uncertain'],
  ] as const)('is killed %s happens once', async (_, calls, method, when, status) => {
    const before = writes();
    const id = await struck(calls(), method, when, kill);
    expect((await world.agent.wait(id)).status).toBe(status);
    expect(writes()).toBe(before + 1);
  });

  it('stalls past its lock, while another takes over, happens once', async () => {
    const [before, stalled] = [writes(), team()];
    const id = await struck([READ, world.dnsWrite], 'GET', 'before', async () => {
      stalled.signal('SIGSTOP');
      await world.platform.add('team');
    });
    expect((await world.agent.wait(id)).status).toBe('succeeded');
    stalled.signal('SIGCONT');
    await until(() => stalled.stderr.includes(`"operation_id":"${id}","attempt":2`));
    await stalled.stop();
    expect([(await world.agent.wait(id)).status, writes()]).toEqual(['succeeded', before + 1]);
  });

  it('never gets it, because Redis lost it, is sent again and happens once', async () => {
    const before = writes();
    const { id, request } = await call('password', world.dnsWrite);
    await team().stop();
    await world.owner.ok('POST', `W/operations/${id}/response`, {
      fingerprint: request.fingerprint,
      password: OWNER.password,
    });
    await forgetRedis(world.platform.settings.TOKENWARD_REDIS_PREFIX!);
    await world.platform.add('team');
    expect([await world.agent.wait(id), writes()]).toEqual([
      expect.objectContaining({ status: 'succeeded' }),
      before + 1,
    ]);
    expect((await world.owner.events(id)).map(({ type }) => type)).toContain('attempt.lost');
    expect((await world.owner.ok('POST', 'W/audit/verify')).ok).toBe(true);
  });
});
