import { isAuthorization } from '@tokenward/contracts';
import type { Transaction } from '@tokenward/database';
import { approvalBar, NO_POLICY } from '../assistants/policy.js';
import type { Link } from '../audit/chain.js';

/** The details of `operation.waiting`. */
interface Waiting {
  assistant: string;
  kind: string;
  person?: string | null;
  personal?: string;
}

/** The addresses of those who may answer a request, and want mail. */
export async function recipientsOf(tx: Transaction, { workspace_id, details }: Link): Promise<string[]> {
  const { assistant: id, kind, person: asker = null, personal } = JSON.parse(details) as Waiting;
  const asksApprovers = !personal && isAuthorization(kind);
  const policy =
    (asksApprovers && (await tx.assistant.findFirst({ where: { workspace_id, id } }))) || NO_POLICY;
  const named = { person_id: { in: [...policy.approvers, ...(asker ? [asker] : [])] } };
  const people = await tx.membership.findMany({
    where: { workspace_id, mail: true, OR: personal ? [named] : [named, { role: { not: 'user' } }] },
    select: { person: { select: { id: true, email: true } } },
  });
  return people.flatMap(({ person }) => (approvalBar(policy, person.id, asker) ? [] : person.email));
}
