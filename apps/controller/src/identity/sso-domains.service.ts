import { Injectable } from '@nestjs/common';
import { auditEvent, by } from '@tokenward/contracts';
import { Database, type Person } from '@tokenward/database';
import { type PersonCaller, requirePermission } from '../platform/http/index.js';
import { holdRole } from './hold-role.js';

/** The email domains whose people join a workspace by signing in. */
@Injectable()
export class SsoDomains {
  constructor(private readonly db: Database) {}

  async of(workspace_id: string): Promise<string[]> {
    const rows = await this.db.ssoDomain.findMany({ where: { workspace_id }, orderBy: { domain: 'asc' } });
    return rows.map(({ domain }) => domain);
  }

  set(caller: PersonCaller, domains: string[]): Promise<void> {
    const { workspace: workspace_id } = caller;
    return this.db.change(async (tx, audit) => {
      await holdRole(tx, caller, 'owner');
      // Only an operator adds a domain, as everyone with an address there then joins this workspace without being asked.
      if (
        (await tx.ssoDomain.count({ where: { workspace_id, domain: { in: domains } } })) <
        new Set(domains).size
      )
        requirePermission(caller, 'installation.manage', 'Adding a domain');
      await tx.ssoDomain.deleteMany({ where: { workspace_id } });
      await tx.ssoDomain.createMany({
        data: domains.map((domain) => ({ workspace_id, domain })),
        skipDuplicates: true,
      });
      audit(auditEvent(workspace_id, 'domains.set', { ...by(caller), domains }));
    });
  }

  async isAdmitted(domain: string): Promise<boolean> {
    return (await this.db.ssoDomain.count({ where: { domain } })) > 0;
  }

  /** Makes them a user of each workspace that names the domain, unless they are in it or were removed from it. */
  admit({ id: person_id, email }: Person, domain: string): Promise<void> {
    const none = { none: { person_id } };
    const role = 'user';
    return this.db.change(async (tx, audit) => {
      const where = { domain, workspace: { memberships: none, removals: none } };
      for (const { workspace_id } of await tx.ssoDomain.findMany({ where })) {
        // The lock keeps the person from joining a workspace that is just being deleted.
        const live =
          await tx.$executeRaw`SELECT FROM workspaces WHERE id = ${workspace_id} AND NOT deleted FOR SHARE`;
        if (live === 0) continue;
        const { count } = await tx.membership.createMany({
          data: { workspace_id, person_id, role },
          skipDuplicates: true,
        });
        if (count > 0)
          audit(auditEvent(workspace_id, 'person.joined', { person: person_id, email, role, domain }));
      }
    });
  }
}
