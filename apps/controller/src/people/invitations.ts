import { Injectable } from '@nestjs/common';
import { auditEvent } from '@tokenward/contracts';
import { Database, type Invitation } from '@tokenward/database';
import { sha256 } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { AuditLog } from '../audit/audit-log.js';
import { newToken } from '../http/tokens.js';
import { hashPassword } from './passwords.js';
import type { Acceptance } from './people.api.js';

const LIFETIME_MS = 3 * 86_400_000;

@Injectable()
export class Invitations {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
  ) {}

  async create(terms: Pick<Invitation, 'workspace_id' | 'role' | 'operator'>): Promise<string> {
    const { token, hash } = newToken('invitation');
    await this.db.invitation.create({
      data: { ...terms, token_hash: hash, expires_at: new Date(Date.now() + LIFETIME_MS) },
    });
    return token;
  }

  /** Uses up the invitation, makes the account and returns its id. */
  async accept({ token, email, password }: Acceptance): Promise<string> {
    const used = new Problem('not_found', 'This link has expired or was already used.');
    const invitation = await this.db.invitation.findUnique({
      where: { token_hash: sha256(token), expires_at: { gt: new Date() } },
    });
    if (!invitation) throw used;
    const { token_hash, workspace_id, role, operator } = invitation;
    const account = { email: email.toLowerCase(), password_hash: await hashPassword(password), operator };

    const person = await this.db.$transaction(async (tx) => {
      // Each Controller prints a set-up link of its own; the first to be used ends them all.
      const { count } = await tx.invitation.deleteMany({ where: operator ? { operator } : { token_hash } });
      if (count === 0) throw used;
      return tx.person.create({ data: { ...account, memberships: { create: { workspace_id, role } } } });
    });
    await this.audit.append([
      auditEvent(workspace_id, 'person.joined', { person: person.id, email: person.email, role }),
    ]);
    return person.id;
  }
}
