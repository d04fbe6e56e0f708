import { Injectable } from '@nestjs/common';
import { auditEvent } from '@tokenward/contracts';
import { Database, type Invitation } from '@tokenward/database';
import { sha256 } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { AuditLog } from '../audit/audit-log.js';
import { newToken } from '../http/tokens.js';
import { hashPassword } from './passwords.js';
import type { Acceptance } from './people.api.js';
import { Sessions } from './sessions.js';

const LIFETIME_MS = 3 * 86_400_000;

@Injectable()
export class Invitations {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly sessions: Sessions,
  ) {}

  async create(
    terms: Pick<Invitation, 'workspace_id' | 'role' | 'operator' | 'created_by'>,
  ): Promise<string> {
    const { token, hash } = newToken('invitation');
    await this.db.invitation.create({
      data: { ...terms, token_hash: hash, expires_at: new Date(Date.now() + LIFETIME_MS) },
    });
    return token;
  }

  /** Uses up the invitation and says who joined which workspace. A new email gets an account; a known one needs its password. */
  async accept(
    { token, email: typed, password }: Acceptance,
    address: string,
  ): Promise<{ person: string; workspace: string }> {
    const used = new Problem('not_found', 'This link has expired or was already used.');
    const invitation = await this.db.invitation.findUnique({
      where: { token_hash: sha256(token), expires_at: { gt: new Date() } },
    });
    if (!invitation) throw used;
    const { token_hash, workspace_id, role, operator } = invitation;
    const email = typed.toLowerCase();
    const known =
      (await this.db.person.findUnique({ where: { email } })) &&
      (await this.sessions.authenticate(email, password, address));
    const password_hash = known?.password_hash ?? (await hashPassword(password));

    const { id } = await this.db.$transaction(async (tx) => {
      // Each Controller prints a set-up link of its own; the first to be used ends them all.
      const { count } = await tx.invitation.deleteMany({ where: operator ? { operator } : { token_hash } });
      if (count === 0) throw used;
      const person = known ?? (await tx.person.create({ data: { email, password_hash, operator } }));
      const joined = await tx.membership.createMany({
        data: { workspace_id, person_id: person.id, role },
        skipDuplicates: true,
      });
      if (joined.count === 0) throw new Problem('already_exists', 'You are in this workspace already.');
      return person;
    });
    await this.audit.append([auditEvent(workspace_id, 'person.joined', { person: id, email, role })]);
    return { person: id, workspace: workspace_id };
  }
}
