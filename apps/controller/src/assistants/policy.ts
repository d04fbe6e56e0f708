import { type ActionContract, type Manifest, SHARED } from '@tokenward/contracts';
import type { Assistant, CredentialKind } from '@tokenward/database';

export type Modes = Pick<Assistant, 'personal_integrations' | 'personal_inputs'>;
export type Approvers = Pick<Assistant, 'names_approvers' | 'approvers' | 'not_caller'>;

/** What owners have said of an installed Assistant. It outlasts upgrades. */
export type Policy = Modes & Approvers & Pick<Assistant, 'paused'>;

export const NO_POLICY: Policy = {
  ...{ personal_integrations: [], personal_inputs: [] },
  ...{ names_approvers: false, approvers: [], not_caller: false, paused: false },
};

export const MODE_COLUMNS = { connection: 'personal_integrations', stored_input: 'personal_inputs' } as const;

export const isPersonal = (modes: Modes, kind: CredentialKind, name: string): boolean =>
  modes[MODE_COLUMNS[kind]].includes(name);

/** For each credential of an Action, whether it is personal. */
export const personalOf = (modes: Modes, { integrations, stored_inputs }: ActionContract): boolean[] => [
  ...integrations.map((name) => isPersonal(modes, 'connection', name)),
  ...stored_inputs.map((name) => isPersonal(modes, 'stored_input', name)),
];

/** Whose credential serves a person. With no person, a personal one has no owner, and nothing stands in for it. */
export function ownerFor(
  modes: Modes,
  kind: CredentialKind,
  name: string,
  person: string | null,
): string | null {
  return isPersonal(modes, kind, name) ? person : SHARED;
}

/** The modes after an upgrade. If any account is personal, a new one is too, so that nobody shares theirs unawares. */
export function modesAfter(modes: Modes, installed: Manifest | undefined, next: Manifest): Modes {
  const follow = (personal: string[], table: 'integrations' | 'stored_inputs'): string[] =>
    Object.keys(next[table]).filter((name) =>
      Object.hasOwn(installed?.[table] ?? {}, name) ? personal.includes(name) : hasPersonal(modes),
    );
  return {
    personal_integrations: follow(modes.personal_integrations, 'integrations'),
    personal_inputs: follow(modes.personal_inputs, 'stored_inputs'),
  };
}

const hasPersonal = (modes: Modes): boolean =>
  modes.personal_integrations.length + modes.personal_inputs.length > 0;

/** Whether only an owner may replace or uninstall it, as that would reach personal accounts or undo an owner's settings. */
export function isOwnersToChange(policy: Policy): boolean {
  return hasPersonal(policy) || policy.names_approvers || policy.not_caller || policy.paused;
}

/** Why a person may not approve a write on a shared account, which `asker` has asked for. */
export function approvalBar(
  { names_approvers, approvers, not_caller }: Approvers,
  person: string,
  asker: string | null,
): 'not_approver' | 'own_request' | undefined {
  if (names_approvers && !approvers.includes(person)) return 'not_approver';
  return not_caller && person === asker ? 'own_request' : undefined;
}
