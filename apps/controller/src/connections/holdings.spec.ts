import { expect, it } from '@jest/globals';
import type { ActionContract, Manifest } from '@tokenward/contracts';
import fc from 'fast-check';
import { credentialsFor, placementOf } from './holdings.js';

const NAMES = ['one', 'two'];
const manifest = {
  integrations: { one: { scopes: [] }, two: { scopes: [] } },
  stored_inputs: { one: { host: 'a' }, two: { host: 'b' } },
} as unknown as Manifest;
const action = { integrations: NAMES, stored_inputs: NAMES } as ActionContract;
const places = fc.shuffledSubarray(
  NAMES.flatMap((name) => ['', 'ann', 'bob'].map((owner_id) => ({ name, owner_id }))),
);
const names = fc.subarray(NAMES);

it("chooses a person's own row if it is personal, the shared one if not, and never one in the other's place", () => {
  const person = fc.constantFrom('ann', 'bob', null);
  fc.assert(
    fc.property(
      places,
      places,
      names,
      names,
      person,
      (connections, inputs, personal_integrations, personal_inputs, person) => {
        const chosen = credentialsFor(manifest, action, {
          ...{ person, personal_integrations, personal_inputs },
          connections: connections.map(({ name: provider, owner_id }) => ({
            ...{ id: `connection ${provider} ${owner_id}`, provider, owner_id },
            ...{ requested_scopes: [], broken: false },
          })),
          storedInputs: inputs.map(({ name, owner_id }) => ({
            ...{ id: `stored_input ${name} ${owner_id}`, name, owner_id },
            placement: placementOf(manifest, name),
          })),
        });
        expect(chosen).toHaveLength(4);
        for (const { kind, name, personal, credential_id } of chosen) {
          const [rows, own] =
            kind === 'connection' ? [connections, personal_integrations] : [inputs, personal_inputs];
          const owner = own.includes(name) ? person : '';
          const isHeld = rows.some((row) => row.name === name && row.owner_id === owner);
          expect([personal, credential_id]).toEqual([
            own.includes(name),
            isHeld ? `${kind} ${name} ${owner}` : null,
          ]);
        }
      },
    ),
    { seed: 20261231, numRuns: 300 },
  );
});
