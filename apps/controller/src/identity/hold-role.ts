import type { Role, Transaction } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import type { Caller } from '../platform/http/caller.js';
import { isAtLeast } from '../platform/http/permissions.js';

/**
 * A person may be removed after the guard has let their request in. This checks their role again and holds off its
 * removal until `tx` ends, so that nothing they make in `tx` is missed by that removal or comes after it.
 */
export async function holdRole(tx: Transaction, { workspace, id }: Caller, needed: Role): Promise<void> {
  const [held] = await tx.$queryRaw<{ role: Role }[]>`
    SELECT role FROM memberships WHERE workspace_id = ${workspace} AND person_id = ${id}::uuid FOR SHARE`;
  if (!held) throw new Problem('not_found', 'There is no such workspace.');
  if (!isAtLeast(held.role, needed)) throw new Problem('forbidden', `This needs the role ${needed}.`);
}
