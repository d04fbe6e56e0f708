import { describe, expect, it } from '@jest/globals';
import { project } from '../support/client.js';
import { forgetRedis } from '../support/platform.js';
import { until } from '../support/processes.js';
import { onServers } from '../support/servers.js';
import { useWorld, ZONES } from '../support/world.js';

describe('the audit chain', () => {
  const world = useWorld();
  let made = 0;

  /** A workspace with six events, checked before and after `tamper`, in which `$W` stands for its rows. */
  async function verifyAfter(...tamper: string[]) {
    const id = `w${++made}`;
    await world.owner.ok('POST', '/v1/workspaces', { id });
    const person = world.owner.in(id);
    await Promise.all([1, 2, 3, 4].map(() => person.newKey()));
    expect(await person.ok('POST', 'W/audit/verify')).toMatchObject({ ok: true, events: 6 });
    for (const sql of tamper) await world.sql(sql.replaceAll('$W', `workspace_id = '${id}'`));
    const verdict = await person.ok('POST', 'W/audit/verify');
    // A later event must not mend it.
    await person.newKey();
    expect((await person.ok('POST', 'W/audit/verify')).ok).toBe(verdict.ok);
    return verdict;
  }

  it('verifies when untouched', async () => {
    expect(await verifyAfter()).toEqual({
      ok: true,
      events: 6,
      head: expect.stringMatching(/^6:[0-9a-f]{64}$/),
    });
  });

  it.each([
    ['an edited event', 3, [`UPDATE audit_events SET details = '{}' WHERE $W AND sequence = 3`]],
    ['an edited time', 3, [`UPDATE audit_events SET at = at + interval '1 ms' WHERE $W AND sequence = 3`]],
    ['a removed event', 3, ['DELETE FROM audit_events WHERE $W AND sequence = 3']],
    ['a removed last event', 6, ['DELETE FROM audit_events WHERE $W AND sequence = 6']],
    [
      'two reordered events',
      3,
      [
        'UPDATE audit_events SET sequence = -sequence WHERE $W AND sequence IN (3, 4)',
        'UPDATE audit_events SET sequence = 7 + sequence WHERE $W AND sequence < 0',
      ],
    ],
    [
      'a tail cut off with the head wound back',
      5,
      [
        'DELETE FROM audit_events WHERE $W AND sequence > 4',
        'UPDATE audit_heads SET sequence = 4, hash = (SELECT hash FROM audit_events WHERE $W AND sequence = 4) WHERE $W',
      ],
    ],
    ['a wiped chain', 1, ['DELETE FROM audit_events WHERE $W', 'DELETE FROM audit_heads WHERE $W']],
  ])('fails at %s', async (_, broken_at, tamper) => {
    expect(await verifyAfter(...tamper)).toMatchObject({ ok: false, broken_at });
  });

  it('is listed in pages, in either order', async () => {
    const first = await world.owner.in('w1').ok('GET', 'W/audit?limit=4&order=newest');
    const rest = await world.owner
      .in('w1')
      .ok('GET', `W/audit?limit=4&order=newest&cursor=${first.next_cursor}`);
    expect([...first.items, ...rest.items].map(({ sequence }) => sequence)).toEqual([7, 6, 5, 4, 3, 2, 1]);
    expect(rest.next_cursor).toBeNull();
  });

  onServers('after a success', () => {
    it('gets its events though the Controller dies before storing them, and Redis is lost', async () => {
      const { platform, owner, agent } = world;
      await world.install(await project('probe'));
      await world.connect('probe');

      await world.sql('ALTER TABLE audit_events RENAME TO out_of_reach');
      const { id, status } = await agent.call('probe/read', { calls: [`GET ${ZONES}`] });
      await platform.apps.controller[0]!.stop('SIGKILL');
      await forgetRedis(platform.settings.TOKENWARD_REDIS_PREFIX!);
      await world.sql('ALTER TABLE out_of_reach RENAME TO audit_events');
      expect([status, await world.sql('SELECT FROM audit_events WHERE operation_id = $1', [id])]).toEqual([
        'succeeded',
        [],
      ]);

      await platform.add('controller');
      await until(
        async () => (await world.sql('SELECT FROM operations WHERE trail IS NULL AND due_at IS NULL')).length,
      );
      expect((await owner.events(id)).map(({ type }) => type)).toEqual([
        'operation.accepted',
        'attempt.started',
        'provider.call',
        'provider.reply',
        'operation.succeeded',
      ]);
      expect((await owner.ok('POST', 'W/audit/verify')).ok).toBe(true);
    });
  });
});
