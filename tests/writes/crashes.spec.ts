import { beforeAll, describe, expect, it } from '@jest/globals';
import { forgetRedis } from '../support/platform.js';
import { gate, until } from '../support/processes.js';
import { HAS_SERVERS, onServers } from '../support/servers.js';
import { OWNER, useOwnWorld, ZONES } from '../support/world.js';

const world = useOwnWorld();
const READ = `GET ${ZONES}`;
const team = () => world.platform.apps.team.at(-1)!;
const writes = () => world.standIn.cloudflare.writes.length;

/** Has a call approved, and does not wait for what follows. */
async function approved(calls: string[], agent = world.agent, meanwhile?: () => Promise<unknown>) {
  const { id, request } = await agent.call('writer/password', { calls });
  await meanwhile?.();
  await world.owner.ok('POST', `W/operations/${id}/response`, {
    fingerprint: request.fingerprint,
    password: OWNER.password,
  });
  return id as string;
}

/** Holds up the next request with this method, before or after the provider has acted on it. */
function holdNext(method: string, when: 'before' | 'after' = 'before') {
  const [reached, held] = [gate(), gate()];
  const restore = world.standIn.intercept({ host: 'api.cloudflare.com', method }, async (_, next) => {
    restore();
    const reply = when === 'after' ? await next() : undefined;
    reached.open();
    await held.opened;
    return reply ?? next();
  });
  return { reached: reached.opened, release: held.open };
}

beforeAll(async () => void (await world.installWriter()));

onServers('a DNS write whose Team', () => {
  it.each([
    ['before it', () => [READ, world.dnsWrite], 'GET', 'before', 'succeeded'],
    ['during it', () => [world.dnsWrite], 'POST', 'before', 'uncertain'],
    ['before its reply', () => [world.dnsWrite], 'POST', 'after', 'uncertain'],
    ['after it', () => [world.dnsWrite, READ], 'GET', 'before', 'uncertain'],
  ] as const)('is killed %s happens once', async (_, calls, method, when, status) => {
    const [before, hold] = [writes(), holdNext(method, when)];
    const id = await approved(calls());
    await hold.reached;
    await team().stop('SIGKILL');
    await world.platform.add('team');
    hold.release();
    await world.outlastAttempts();
    expect((await world.agent.wait(id)).status).toBe(status);
    expect(writes()).toBe(before + 1);
  });

  it('stalls, while another takes over, happens once', async () => {
    const [before, stalled, hold] = [writes(), team(), holdNext('GET')];
    const id = await approved([READ, world.dnsWrite]);
    await hold.reached;
    stalled.signal('SIGSTOP');
    await world.platform.add('team');
    hold.release();
    // With the clock left alone, it is the queue that hands the same attempt out again.
    expect((await world.agent.wait(id)).status).toBe('succeeded');
    stalled.signal('SIGCONT');
    await until(() => stalled.stderr.includes(`"operation_id":"${id}","attempt":2`));
    await stalled.stop();
    expect([(await world.agent.wait(id)).status, writes()]).toEqual(['succeeded', before + 1]);
  });

  it('never gets it, because Redis lost it, is sent again and happens once', async () => {
    const before = writes();
    const id = await approved([world.dnsWrite], world.agent, team().stop);
    await forgetRedis(world.platform.settings.TOKENWARD_REDIS_PREFIX!);
    await world.platform.add('team');
    await world.outlastAttempts();
    expect([(await world.agent.wait(id)).status, writes()]).toEqual(['succeeded', before + 1]);
    expect((await world.owner.events(id)).map(({ type }) => type)).toContain('attempt.lost');
    expect((await world.owner.ok('POST', 'W/audit/verify')).ok).toBe(true);
  });
});

describe('a crash of every app', () => {
  const ids: Record<string, string> = {};
  let before: number;

  beforeAll(async () => {
    const { platform } = world;
    await world.sql('ALTER TABLE audit_events ADD CONSTRAINT unsavable CHECK (false) NOT VALID');
    ids.succeeded = (await world.agent.call('writer/unasked', { calls: [READ] })).id;
    ids.failed = (await world.agent.call('writer/unasked', { calls: [READ, 'raise'] })).id;

    const brief = await world.owner.newKey({
      expires_at: new Date(platform.clock.now() + 600_000).toISOString(),
    });
    for (const [name, agent, method] of [
      ['lapsed', world.agent, 'GET'],
      ['expired', brief, 'GET'],
      ['claimed', world.agent, 'POST'],
    ] as const) {
      const hold = holdNext(method);
      ids[name] = await approved([READ, world.dnsWrite], agent);
      await hold.reached;
    }
    before = writes();
    await platform.restart(async () => {
      for (const queue of HAS_SERVERS ? ['audit', 'results'] : [])
        await forgetRedis(`${platform.settings.TOKENWARD_REDIS_PREFIX}:${queue}`);
      await platform.clock.advance(3 * 86_400);
    }, 'SIGKILL');
    await world.sql('ALTER TABLE audit_events DROP CONSTRAINT unsavable');
  });

  it('loses no event of a change that had committed', async () => {
    for (const end of ['succeeded', 'failed']) {
      expect((await world.owner.events(ids[end]!)).map(({ type }) => type)).toEqual([
        'operation.accepted',
        'attempt.started',
        'provider.call',
        'provider.reply',
        `operation.${end}`,
      ]);
    }
    expect((await world.owner.ok('POST', 'W/audit/verify')).ok).toBe(true);
  });

  it('and a start three days later send nothing on an old approval, for an expired key, or a second time', async () => {
    expect(
      await Promise.all([ids.lapsed!, ids.expired!, ids.claimed!].map((id) => world.owner.wait(id))),
    ).toMatchObject([
      { status: 'expired', error: { message: expect.stringContaining('lapsed') } },
      { status: 'cancelled', error: { message: expect.stringContaining('key') } },
      { status: 'uncertain' },
    ]);
    expect(writes()).toBe(before);
  });
});
