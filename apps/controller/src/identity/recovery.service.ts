import { randomBytes } from 'node:crypto';
import { auditEvent, INSTALLATION_LOG, Secret } from '@tokenward/contracts';
import type { Database } from '@tokenward/database';
import { TIDY } from '@tokenward/schemas';
import { hashPassword } from './passwords.js';

/** For whoever holds the server's own settings: a new password, and no single sign-on, sessions, other factors or lock-outs. */
export async function recoverAccount(db: Database, typedEmail: string): Promise<Secret> {
  const email = TIDY.lowercase(typedEmail);
  const person = await db.person.findUnique({ where: { email }, include: { memberships: true } });
  if (!person) throw new Error(`Nobody has the email ${email}.`);

  const password = randomBytes(15).toString('base64url');
  const password_hash = await hashPassword(password);
  const all = { deleteMany: {} };
  await db.change(async (tx, audit) => {
    await tx.person.update({
      where: { email },
      data: {
        password_hash,
        sso_issuer: null,
        sso_subject: null,
        sessions: all,
        devices: all,
        passkeys: all,
        sso_flows: all,
        terminal_sign_ins: all,
      },
    });
    await tx.totp.deleteMany({ where: { person_id: person.id } });
    // All of them, since a lock on an address keeps the person out as well.
    await tx.guess.deleteMany();
    for (const log of [INSTALLATION_LOG, ...person.memberships.map(({ workspace_id }) => workspace_id)])
      audit(auditEvent(log, 'person.recovered', { person: person.id, email }));
  });
  return new Secret(password);
}
