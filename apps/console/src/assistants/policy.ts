import type { Action, Assistant } from '@tokenward/api';

export type Mode = Assistant['integrations'][number]['mode'];

/** An Integration, by its provider, or a Stored Input, by its id. */
export interface Credential {
  kind: 'integration' | 'stored_input';
  name: string;
}

/** The parts of an Assistant that say who may do what with it. */
export interface Policy extends Pick<Assistant, 'approvers' | 'paused'> {
  integrations: { provider: string; mode: Mode }[];
  stored_inputs: { id: string; mode: Mode }[];
  actions: Uses[];
}
type Uses = Pick<Action, 'id' | 'effect' | 'integrations' | 'stored_inputs'>;

function modesOf({ integrations, stored_inputs }: Policy, action: Uses): Set<Mode> {
  const used = [
    ...integrations.filter(({ provider }) => action.integrations.includes(provider)),
    ...stored_inputs.filter(({ id }) => action.stored_inputs.includes(id)),
  ];
  return new Set(used.map(({ mode }) => mode));
}

/** Whether an Action uses personal accounts and no other. Anyone may make rules for their own calls of it. */
export function isPersonalOnly(policy: Policy, action: Uses): boolean {
  const modes = modesOf(policy, action);
  return modes.has('personal') && !modes.has('shared');
}

/** Whether only an owner may upgrade or uninstall it. This hides buttons; the Controller's function of this name decides. */
export function isOwnersToChange({ integrations, stored_inputs, approvers, paused }: Policy): boolean {
  const personal = [...integrations, ...stored_inputs].some(({ mode }) => mode === 'personal');
  return personal || approvers.people !== null || approvers.not_caller || paused;
}

export function withMode(policy: Policy, { kind, name }: Credential, mode: Mode): Policy {
  const { integrations, stored_inputs } = policy;
  return kind === 'integration'
    ? { ...policy, integrations: integrations.map((one) => (one.provider === name ? { ...one, mode } : one)) }
    : { ...policy, stored_inputs: stored_inputs.map((one) => (one.id === name ? { ...one, mode } : one)) };
}

export interface Gap {
  reason: 'allGone' | 'onlyOne' | 'mixed' | 'mixedUnnamed';
  /** The people or the Actions that it is about. */
  names: string[];
}

/** The writes that nobody could approve. Only its caller sees a plan that touches a personal account. */
export function approvalGaps(policy: Policy): Gap[] {
  const { people, not_caller } = policy.approvers;
  if (people?.length === 0) return [{ reason: 'allGone', names: [] }];
  const gaps: Gap[] = people?.length === 1 && not_caller ? [{ reason: 'onlyOne', names: people }] : [];
  const mixed = policy.actions.filter((one) => one.effect === 'mutating' && modesOf(policy, one).size === 2);
  if (mixed.length > 0 && (not_caller || people))
    gaps.push({ reason: not_caller ? 'mixed' : 'mixedUnnamed', names: mixed.map(({ id }) => id) });
  return gaps;
}
