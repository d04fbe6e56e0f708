// Who sees an operation, and who answers it.
import { AUTHORIZATIONS, isAuthorization } from '@tokenward/contracts';
import type { Prisma } from '@tokenward/database';
import { approvalBar, type Approvers } from '../assistants/policy.js';
import { usesShared } from '../connections/holdings.js';
import type { Caller } from '../platform/http/caller.js';
import { may } from '../platform/http/permissions.js';
import { type Operation, requestOf, type Summary } from './operation.js';
import type { Request } from './operations.schema.js';

/** It is on another person's own account, so at most the fact that it happened is shown. */
export const isWithheld = (caller: Caller, { personal, person_id }: Summary): boolean =>
  personal && caller.kind === 'person' && person_id !== caller.id;

/** `approves` are the Assistants that name the caller as an approver. It counts only for a user. */
export function isVisible(caller: Caller, op: Operation, approves: string[] = []): boolean {
  if (op.workspace_id !== caller.workspace) return false;
  if (caller.kind === 'agent') return op.caller_id === caller.id;
  if (op.person_id === caller.id) return true;
  if (op.personal) return may(caller, 'workspace.oversee');
  if (may(caller, 'workspace.read')) return true;
  return approves.includes(op.assistant) && op.requests.some(({ kind }) => isAuthorization(kind));
}

/** The same as `isVisible`, for lists. The conditions do not overlap, and an index serves each in order. */
export function scopesOf(
  caller: Caller,
  approves: string[],
): { whole: Prisma.OperationWhereInput[]; withheld: Prisma.OperationWhereInput[] } {
  const { workspace: workspace_id, id } = caller;
  if (caller.kind === 'agent')
    return { whole: [{ workspace_id, person_id: caller.owner, caller_id: id }], withheld: [] };
  if (may(caller, 'workspace.read')) {
    const others = { workspace_id, personal: true, person_id: { not: id } };
    return {
      whole: [
        { workspace_id, personal: false },
        { workspace_id, personal: true, person_id: id },
      ],
      withheld: may(caller, 'workspace.oversee') ? [others] : [],
    };
  }
  const toApprove = {
    ...{ workspace_id, personal: false, assistant: { in: approves } },
    OR: [{ person_id: null }, { person_id: { not: id } }],
    requests: { some: { kind: { in: [...AUTHORIZATIONS] } } },
  };
  return {
    whole: [{ workspace_id, person_id: id }, ...(approves.length > 0 ? [toApprove] : [])],
    withheld: [],
  };
}

/** Why a person who sees the whole of an operation may not answer its request. */
export function answerBar(caller: Caller, op: Operation, approvers: Approvers): Request['barred'] {
  const request = requestOf(op)?.request;
  if (!request) return undefined;
  if (isAuthorization(request.kind))
    return usesShared(op.credentials) ? approvalBar(approvers, caller.id, op.person_id) : undefined;
  const stored = 'stored_input' in request && request.stored_input;
  return stored && !isOwnInput(op, stored) && !may(caller, 'workspace.read') ? 'shared_input' : undefined;
}

export const isOwnInput = ({ credentials }: Operation, input: string): boolean =>
  credentials.some(({ kind, name, personal }) => kind === 'stored_input' && name === input && personal);
