import { randomBytes } from 'node:crypto';
import { auditEvent, Secret } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import type { Env } from '@tokenward/service';
import { AuditLog } from '../audit/audit-log.js';
import { hashPassword } from './passwords.js';

/** For whoever holds the server's own settings: a new password, and no sessions, other factors or lock-outs. */
export async function recoverAccount(env: Env, typedEmail: string): Promise<Secret> {
  const db = new Database(env.databaseUrl().reveal());
  try {
    const audit = new AuditLog({ auditKey: env.key('TOKENWARD_AUDIT_KEY') }, db);
    await audit.onModuleInit();
    const email = typedEmail.toLowerCase();
    const person = await db.person.findUnique({ where: { email }, include: { memberships: true } });
    if (!person) throw new Error(`Nobody has the email ${email}.`);

    const password = randomBytes(15).toString('base64url');
    const theirs = { where: { person_id: person.id } };
    await audit.append(
      person.memberships.map(({ workspace_id }) =>
        auditEvent(workspace_id, 'person.recovered', { person: person.id, email }),
      ),
    );
    await db.$transaction([
      db.person.update({ where: { email }, data: { password_hash: await hashPassword(password) } }),
      db.session.deleteMany(theirs),
      db.passkey.deleteMany(theirs),
      db.totp.deleteMany(theirs),
      db.guess.deleteMany({
        where: { OR: [{ subject: { contains: ` ${email}` } }, { subject: { endsWith: person.id } }] },
      }),
    ]);
    return new Secret(password);
  } finally {
    await db.$disconnect();
  }
}
