import { recoverAccount } from '@tokenward/controller/commands';
import { tell } from '../terminal.js';
import { onInstallation } from './installation.js';

export async function recover(email: string, { data }: { data?: string }): Promise<void> {
  const password = await onInstallation(data, (env) => recoverAccount(env(), email));
  tell(
    `${email} is signed out everywhere, and has no passkey or authenticator app any more.`,
    'The new password, to change after signing in:',
  );
  console.log(password.reveal());
}
