import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { useWorld } from '../support/world.js';
import { APPROVE, unique, useDesk } from './desk.js';

const world = useWorld();
const company = useDesk(world);

const [PEOPLE, DESKS] = [3, 2];
const ACTIONS = { cloudflare: ['zones', 'add-record'], key: ['notes', 'add-note'] };
const weighted = <T>(weights: [T, number][]) =>
  fc.constantFrom(...weights.flatMap(([value, weight]) => Array<T>(weight).fill(value)));
const step = fc.record({
  does: weighted([
    ['call', 10],
    ['connect', 7],
    ['approve', 3],
    ['switch', 1],
    ['disconnect', 1],
    ['leave', 1],
  ]),
  who: fc.nat(PEOPLE - 1),
  desk: fc.nat(DESKS - 1),
  what: fc.constantFrom('cloudflare' as const, 'key' as const),
  by: weighted([
    ['key', 4],
    ['person', 1],
    ['service', 1],
  ]),
  writes: fc.boolean(),
});

/** The steps of a batch race each other, so the oracle is not a state: each token is known by who gave it, and as what. */
it("never sends a call with another person's token, or another installation's", async () => {
  const sent = { own: 0, shared: 0 };
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.array(step, { minLength: 1, maxLength: 4 }), { minLength: 30, maxLength: 30 }),
      async (batches) => {
        const owner = await world.newWorkspace();
        const service = await owner.newKey({ service: true });
        const people = await Promise.all(
          ['user', 'member', 'owner'].map((role) => company.person(role, owner)),
        );
        const desks = [
          await company.install({ cloudflare: true, key: true }, owner),
          await company.install({ key: true }, owner),
        ];
        const given = new Map<unknown, string>();
        const calls: { words: string; desk: string; person?: string }[] = [];

        for (const batch of batches) {
          await Promise.all(
            batch.map(async ({ does, who, what, by, writes, ...rest }) => {
              const [person, desk] = [people[who]!, desks[rest.desk]!];
              const place = `${desk.path}/${what === 'key' ? 'stored-inputs/key' : 'integrations/cloudflare'}`;
              const shown = await owner.ok('GET', desk.path);
              const { mode } = (what === 'key' ? shown.stored_inputs : shown.integrations)[0];
              if (does === 'switch') await desk.setMode(what, mode === 'shared' ? 'personal' : 'shared');
              if (does === 'disconnect') await person.send('DELETE', place);
              if (does === 'leave') {
                await owner.send('DELETE', `W/people/${person.id}`);
                people[who] = await company.person('member', owner);
              }
              if (does === 'connect') {
                const token =
                  what === 'key'
                    ? unique('value')
                    : await world.standIn.cloudflare.issueToken(['zone.read', 'dns.write']);
                given.set(
                  what === 'key' ? token : `Bearer ${token}`,
                  `${desk.id} ${mode === 'shared' ? 'shared' : person.id}`,
                );
                await (what === 'key'
                  ? person.send('PUT', `${place}?mode=${mode}`, { value: token })
                  : person.send('PUT', `${place}/token?mode=${mode}`, { token }));
              }
              if (does === 'call') {
                const words = unique('words');
                calls.push({ words, desk: desk.id, person: by === 'service' ? undefined : person.id });
                const caller = { key: person.agent, person, service }[by as 'key'];
                await desk
                  .call(caller, ACTIONS[what][Number(writes)]!, words)
                  .catch((error: Error) => expect(error.message).toMatch(/"status":40/));
              }
              if (does === 'approve') {
                for (const { id } of (await owner.ok('GET', 'W/operations?status=waiting')).items) {
                  const { body } = await person.send('GET', `W/operations/${id}`);
                  if (body.request?.writes) await person.respond(body, APPROVE);
                }
              }
            }),
          );
        }

        for (const { words, desk, person } of calls) {
          for (const token of company.carried(words)) {
            expect([`${desk} shared`, `${desk} ${person}`]).toContain(given.get(token));
            sent[given.get(token) === `${desk} shared` ? 'shared' : 'own']++;
          }
        }
      },
    ),
    { seed: 20261231, numRuns: 6, endOnFailure: true },
  );
  expect(Math.min(sent.own, sent.shared)).toBeGreaterThan(10);
}, 300_000);
