import { randomBytes, randomUUID, scryptSync } from 'node:crypto';
import type { World } from '../support/world.js';

export interface Account {
  email: string;
  password: string;
}

/** A stored hash names its own cost. The server's takes a third of a second, and these tests sign in often. */
function cheapHash(password: string) {
  const salt = randomBytes(16);
  const key = scryptSync(password, salt, 32, { N: 16, r: 8, p: 1 });
  return `scrypt$16$8$1$${salt.toString('base64')}$${key.toString('base64')}`;
}

export async function quickenSignIn(world: World, { email, password }: Account) {
  await world.sql('UPDATE people SET password_hash = $2 WHERE email = $1', [email, cheapHash(password)]);
}

/** A new member of the first workspace. */
export async function addMember(world: World, name: string): Promise<Account> {
  const account = { email: `${name}@example.com`, password: `the password of ${name}` };
  await world.sql(
    `WITH person AS (INSERT INTO people (id, email, password_hash) VALUES ($1, $2, $3) RETURNING id)
     INSERT INTO memberships (workspace_id, person_id, role) SELECT 'default', id, 'member' FROM person`,
    [randomUUID(), account.email, cheapHash(account.password)],
  );
  return account;
}
