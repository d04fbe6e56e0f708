import { describe, expect, it } from '@jest/globals';
import { useWorld } from '../support/world.js';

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
});
