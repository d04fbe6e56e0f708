import { beforeAll, describe, expect, it } from '@jest/globals';
import { forgetRedis } from '../support/platform.js';
import { HAS_SERVERS } from '../support/servers.js';
import { READ, useDnsWrites } from './dns-writes.js';

describe('a crash of every app', () => {
  const { world, approved, holdNext, writes } = useDnsWrites();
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
