import { Injectable } from '@nestjs/common';
import { auditEvent, by, INSTALLATION_LOG } from '@tokenward/contracts';
import { Database, type Invitation as InvitationRow, type Person, type Role } from '@tokenward/database';
import { sha256 } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import type { PersonCaller } from '../platform/http/caller.js';
import { holdRole } from './hold-role.js';
import { hashPassword } from './passwords.js';
import type { Acceptance, Invitation } from './people.schema.js';
import { Sessions } from './sessions.service.js';
import { newToken } from './tokens.js';

const LIFETIME_MS = 3 * 86_400_000;

export type NewAccount = { email: string } & (
  { password_hash: string } | { sso_issuer: string; sso_subject: string }
);

const usedUp = (): Problem => new Problem('not_found', 'This link has expired or was already used.');

@Injectable()
export class Invitations {
  constructor(
    private readonly db: Database,
    private readonly sessions: Sessions,
  ) {}

  /** Gives the link's token. With no `inviter` it is the set-up link, whose user becomes an operator. */
  async create(workspace_id: string, role: Role, inviter?: PersonCaller): Promise<string> {
    const { token, hash: token_hash } = newToken('invitation');
    const terms = { workspace_id, role, operator: !inviter, created_by: inviter?.id };
    await this.db.change(async (tx, audit) => {
      if (inviter) await holdRole(tx, inviter, 'owner');
      await tx.invitation.create({
        data: { ...terms, token_hash, expires_at: new Date(Date.now() + LIFETIME_MS) },
      });
      if (inviter) audit(auditEvent(workspace_id, 'person.invited', { ...by(inviter), role }));
    });
    return token;
  }

  async list(workspace_id: string): Promise<Invitation[]> {
    const where = { workspace_id, expires_at: { gt: new Date() } };
    const rows = await this.db.invitation.findMany({ where });
    return rows.map(({ token_hash: id, role, expires_at }) => ({
      id,
      role,
      expires_at: expires_at.toISOString(),
    }));
  }

  withdraw(caller: PersonCaller, token_hash: string): Promise<void> {
    return this.db.change(async (tx, audit) => {
      const { count } = await tx.invitation.deleteMany({
        where: { workspace_id: caller.workspace, token_hash },
      });
      if (count === 0)
        throw new Problem(
          'not_found',
          'This invitation was already accepted or withdrawn. Check who has joined.',
        );
      audit(auditEvent(caller.workspace, 'invitation.withdrawn', by(caller)));
    });
  }

  async find(token: string) {
    const where = { token_hash: sha256(token), expires_at: { gt: new Date() } };
    const invitation = await this.db.invitation.findUnique({ where });
    if (!invitation) throw usedUp();
    return invitation;
  }

  /** Uses up the invitation and says who joined which workspace. A new email gets an account; a known one signs in. */
  async accept(
    { token, ...account }: Acceptance,
    address: string,
  ): Promise<{ person: Person; workspace: string }> {
    const invitation = await this.find(token);
    const { email, password } = account;
    const person = (await this.db.person.findUnique({ where: { email } }))
      ? await this.sessions.authenticate(account, address)
      : { email, password_hash: await hashPassword(password) };
    return { person: await this.use(invitation, person), workspace: invitation.workspace_id };
  }

  /** For a person who has proved who they are, or a new account. */
  use(
    { token_hash, workspace_id, role, operator }: InvitationRow,
    account: Person | NewAccount,
  ): Promise<Person> {
    const { email } = account;
    const known = 'id' in account ? account : undefined;
    return this.db.change(async (tx, audit) => {
      // Each Controller prints a set-up link of its own; the first to be used ends them all.
      const { count } = await tx.invitation.deleteMany({ where: operator ? { operator } : { token_hash } });
      if (count === 0) throw usedUp();
      const person = known ?? (await tx.person.create({ data: { ...account, operator } }));
      const data = { workspace_id, person_id: person.id, role };
      const joined = await tx.membership.createMany({ data, skipDuplicates: true });
      if (joined.count === 0) throw new Problem('already_exists', 'You are in this workspace already.');
      audit(auditEvent(workspace_id, 'person.joined', { person: person.id, email, role }));
      if (operator && !known)
        audit(auditEvent(INSTALLATION_LOG, 'operator.added', { person: person.id, email }));
      return person;
    });
  }
}
