import { expect, it } from '@jest/globals';
import { forgetRedis } from '../support/platform.js';
import { until } from '../support/processes.js';
import { onServers } from '../support/servers.js';
import { READ, useDnsWrites } from './dns-writes.js';

onServers('a DNS write whose Team', () => {
  const { world, approved, holdNext, writes } = useDnsWrites();
  const team = () => world.platform.apps.team.at(-1)!;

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
