import type { ActionContract } from '@tokenward/contracts';
import type { Operation, Rule } from '@tokenward/database';
import { type Modes, personalOf } from '../assistants/policy.js';
import { type Credential, usesShared } from '../connections/holdings.js';

export type Covered = Pick<
  Operation,
  'workspace_id' | 'assistant' | 'action' | 'caller_id' | 'person_id' | 'personal'
> & {
  credentials: Pick<Credential, 'personal'>[];
};

/** Nobody allows a write on another person's own account, and only an owner's rule allows one on a shared account. */
export function reaches(
  rule: Pick<Rule, 'effect' | 'action' | 'key_id' | 'personal' | 'maker_id'>,
  { action, caller_id, person_id, personal, credentials }: Covered,
): boolean {
  if ((rule.action ?? action) !== action || (rule.key_id ?? caller_id) !== caller_id) return false;
  const isMakers = personal && person_id === rule.maker_id;
  if (rule.effect === 'deny') return !rule.personal || isMakers;
  return rule.personal ? isMakers && !usesShared(credentials) : isMakers || !personal;
}

/**
 * Whether a new rule for these Actions is its maker's own. An owner's is the workspace's, unless it allows and could
 * never cover a shared account.
 */
export function isPersonalRule(
  effect: Rule['effect'],
  byOwner: boolean,
  actions: ActionContract[],
  modes: Modes,
): boolean {
  const writers = actions
    .filter((action) => action.effect === 'mutating')
    .map((action) => personalOf(modes, action));
  const isAllOwn = (own: boolean[]): boolean => own.length > 0 && !own.includes(false);
  if (effect === 'deny') return !byOwner && writers.some((own) => own.includes(true));
  return writers.some(isAllOwn) && (!byOwner || writers.every(isAllOwn));
}
