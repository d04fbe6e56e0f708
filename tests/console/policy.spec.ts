import { describe, expect, it } from '@jest/globals';
import {
  approvalGaps,
  isOwnersToChange,
  isPersonalOnly,
  type Policy,
  withMode,
} from '../../apps/console/src/assistants/policy.js';

const action = (id: string, integrations: string[], stored_inputs: string[]) =>
  ({ id, effect: 'mutating', integrations, stored_inputs }) as const;

const SHARED: Policy = {
  paused: false,
  approvers: { people: null, not_caller: false },
  integrations: [{ provider: 'github', mode: 'shared' }],
  stored_inputs: [{ id: 'api-key', mode: 'shared' }],
  actions: [
    action('comment', ['github'], []),
    action('announce', ['github'], ['api-key']),
    action('ping', [], []),
    { ...action('compare', ['github'], ['api-key']), effect: 'read_only' },
  ],
};
const MIXED = withMode(SHARED, { kind: 'integration', name: 'github' }, 'personal');

describe('the writes that nobody could approve', () => {
  const gaps = (policy: Policy, people: string[] | null, not_caller: boolean) =>
    approvalGaps({ ...policy, approvers: { people, not_caller } });

  it('are none while someone else can always approve', () => {
    expect(gaps(MIXED, null, false)).toEqual([]);
    expect(gaps(SHARED, null, true)).toEqual([]);
    expect(gaps(SHARED, ['a@example.com'], false)).toEqual([]);
    expect(gaps(SHARED, ['a@example.com', 'b@example.com'], true)).toEqual([]);
  });

  it("are the only approver's own, or all once the approvers have left", () => {
    expect(gaps(SHARED, ['a@example.com'], true)).toEqual([{ reason: 'onlyOne', names: ['a@example.com'] }]);
    expect(gaps(SHARED, [], false)).toEqual([{ reason: 'allGone', names: [] }]);
  });

  it('are those of an Action that uses a personal and a shared account', () => {
    expect(gaps(MIXED, null, true)).toEqual([{ reason: 'mixed', names: ['announce'] }]);
    expect(gaps(MIXED, ['a@example.com'], false)).toEqual([{ reason: 'mixedUnnamed', names: ['announce'] }]);
    expect(gaps(withMode(MIXED, { kind: 'stored_input', name: 'api-key' }, 'personal'), null, true)).toEqual(
      [],
    );
  });
});

it('a personal rule is for an Action with a personal account and no shared one', () => {
  expect(MIXED.actions.filter((one) => isPersonalOnly(MIXED, one)).map(({ id }) => id)).toEqual(['comment']);
});

it("an Assistant is an owner's to change once an owner has said anything of it", () => {
  const policies = [
    SHARED,
    MIXED,
    { ...SHARED, paused: true },
    { ...SHARED, approvers: { people: [], not_caller: false } },
    { ...SHARED, approvers: { people: null, not_caller: true } },
  ];
  expect(policies.map(isOwnersToChange)).toEqual([false, true, true, true, true]);
});
