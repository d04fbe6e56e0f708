import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { recoverAccount } from '@tokenward/controller';
import { startEmbeddedDatabase } from '@tokenward/embedded-database';
import { Env } from '@tokenward/service';
import { Exit, tell } from '../terminal.js';
import { withKeys } from './keys.js';

export async function recover(email: string, { data }: { data: string }): Promise<void> {
  const onServers = Boolean(new Env(process.env).optionalSecret('DATABASE_URL'));
  if (!onServers && !existsSync(data))
    throw new Exit(1, `There is no data folder ${data}. Name it with --data, or set DATABASE_URL.`);
  const variables = existsSync(data) ? withKeys(data) : { ...process.env };
  const embedded = onServers ? undefined : await startEmbeddedDatabase(join(data, 'database'));
  try {
    const password = await recoverAccount(
      new Env({ ...variables, ...(embedded && { DATABASE_URL: embedded.url }) }),
      email,
    );
    tell(
      `${email} is signed out everywhere, and has no passkey or authenticator app any more.`,
      'The new password, to change after signing in:',
    );
    console.log(password.reveal());
  } finally {
    await embedded?.close();
  }
}
