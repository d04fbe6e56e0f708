import { Injectable } from '@nestjs/common';
import { Database, Prisma, type Rule, type Transaction } from '@tokenward/database';

export interface RuleState extends Rule {
  active: boolean;
  /** The writes within its limit's window, and the number of its latest use. */
  used: number;
  sequence: number;
}

@Injectable()
export class RulesRepository {
  constructor(private readonly db: Database) {}

  /** The workspace's own and one person's, oldest first. One statement, so that `used` counts every use up to `sequence`. */
  list(workspace: string, person: string | null, assistant?: string, tx?: Transaction): Promise<RuleState[]> {
    const now = new Date();
    const query = Prisma.sql`
      SELECT r.*,
        coalesce(expires_at > ${now}, true) AND (effect = 'deny' OR EXISTS (
          SELECT FROM memberships WHERE workspace_id = r.workspace_id AND person_id = maker_id AND (r.personal OR role = 'owner'))) AS active,
        (SELECT coalesce(sum(count), 0)::int FROM rule_uses
         WHERE rule_id = r.id AND at > ${now}::timestamptz - make_interval(secs => limit_seconds)) AS used,
        (SELECT coalesce(max(sequence), 0) FROM rule_uses WHERE rule_id = r.id) AS sequence
      FROM (SELECT * FROM rules WHERE workspace_id = ${workspace} AND NOT personal
            UNION ALL SELECT * FROM rules WHERE workspace_id = ${workspace} AND personal AND maker_id = ${person}::uuid) r
      WHERE assistant = coalesce(${assistant ?? null}, assistant)
      ORDER BY created_at, id`;
    return tx ? tx.$queryRaw(query) : this.db.prepared`${query}`;
  }

  /** A rule's latest use stays, so that its number is never taken again. */
  async forgetOldUses(): Promise<void> {
    await this.db.$executeRaw`
      DELETE FROM rule_uses u USING rules r
      WHERE r.id = rule_id AND at < ${new Date()}::timestamptz - make_interval(secs => limit_seconds) - interval '1 hour'
        AND sequence < (SELECT max(sequence) FROM rule_uses WHERE rule_id = u.rule_id)`;
  }
}
