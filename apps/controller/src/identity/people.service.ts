import { Injectable } from '@nestjs/common';
import { auditEvent, by, INSTALLATION_LOG } from '@tokenward/contracts';
import { type Audit, Database, type Person, type Role, type Transaction } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import { containing } from '../platform/filters.js';
import { type Page, pageBy, type PersonCaller, type SearchQuery } from '../platform/http/index.js';
import { holdRole } from './hold-role.js';
import { revokeKeys } from './keys.service.js';
import type { Member } from './people.schema.js';

/** Who is in a workspace, and in which role. */
@Injectable()
export class People {
  constructor(private readonly db: Database) {}

  list(workspace_id: string, { q, ...query }: SearchQuery): Promise<Page<Member>> {
    const read = (after = '', take?: number): Promise<Member[]> => this.db.$queryRaw`
      SELECT id, email, role::text FROM people JOIN memberships ON person_id = id
      WHERE workspace_id = ${workspace_id} AND email > ${after} AND email ILIKE ${`%${containing(q).contains ?? ''}%`}
      ORDER BY email LIMIT ${take ?? null}`;
    return pageBy(query, read, ({ email }) => email);
  }

  async emailsOf(ids: (string | null)[]): Promise<Map<string | null, string>> {
    const wanted = ids.flatMap((id) => id || []);
    if (wanted.length === 0) return new Map();
    const people = await this.db.person.findMany({
      where: { id: { in: wanted } },
      select: { id: true, email: true },
    });
    return new Map(people.map(({ id, email }) => [id, email]));
  }

  /** The person that an id stands for: themselves, or a key's owner. Null for a key that has none. */
  async behind(id: string): Promise<string | null | undefined> {
    const [row] = await this.db.$queryRaw<{ id: string | null }[]>`
      SELECT owner_id AS id FROM agent_keys WHERE id = ${id}::uuid UNION ALL SELECT id FROM people WHERE id = ${id}::uuid`;
    return row?.id;
  }

  async isIn(workspace_id: string, person_id: string): Promise<boolean> {
    return (await this.db.membership.count({ where: { workspace_id, person_id } })) > 0;
  }

  setRole(caller: PersonCaller, id: string, role: Role): Promise<void> {
    return this.db.change(async (tx, audit) => {
      const { email } = await changeMembership(tx, caller, id, role);
      audit(auditEvent(caller.workspace, 'person.role_changed', { ...by(caller), person: id, email, role }));
    });
  }
}

/** Their keys and unfinished consents go with them. With their last workspace, so do their sessions and any operator's role. */
export async function removePerson(
  tx: Transaction,
  audit: Audit,
  caller: PersonCaller,
  id: string,
): Promise<void> {
  const { email, operator } = await changeMembership(tx, caller, id, undefined);
  const details = { ...by(caller), person: id, email };
  audit(auditEvent(caller.workspace, 'person.removed', details));
  await tx.removal.createMany({
    data: { workspace_id: caller.workspace, person_id: id },
    skipDuplicates: true,
  });
  await revokeKeys(tx, audit, caller, { owner_id: id });
  if ((await tx.membership.count({ where: { person_id: id } })) > 0) return;
  await tx.person.update({ where: { id }, data: { operator: false, sessions: { deleteMany: {} } } });
  if (operator) audit(auditEvent(INSTALLATION_LOG, 'operator.removed', details));
}

/** Sets a role, or with none ends the membership. Whoever stops being an owner takes their invitations with them. */
async function changeMembership(
  tx: Transaction,
  caller: PersonCaller,
  person_id: string,
  role: Role | undefined,
): Promise<Person> {
  const { workspace: workspace_id } = caller;
  // Two owners who remove each other at once take turns here.
  await tx.$executeRaw`SELECT FROM workspaces WHERE id = ${workspace_id} FOR NO KEY UPDATE`;
  await holdRole(tx, caller, 'owner');
  const where = { workspace_id, person_id };
  const member = await tx.membership.findFirst({ where, include: { person: true } });
  if (!member) throw new Problem('not_found', 'There is no such person in this workspace.');
  await (role ? tx.membership.updateMany({ where, data: { role } }) : tx.membership.deleteMany({ where }));
  if ((await tx.membership.count({ where: { workspace_id, role: 'owner' } })) === 0)
    throw new Problem('last_owner', 'A workspace needs an owner. Make someone else one first.');
  if (role !== 'owner') await tx.invitation.deleteMany({ where: { workspace_id, created_by: person_id } });
  return member.person;
}
