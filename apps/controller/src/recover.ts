import { runScript } from '@tokenward/service';
import { recoverAccount } from './commands.js';

await runScript(async (env) => {
  const [email, ...rest] = process.argv.slice(2);
  if (!email || rest.length > 0) throw new Error('Usage: node recover.js EMAIL');
  const password = await recoverAccount(env, email);
  process.stderr.write(
    'Their sessions and other factors are gone. The new password, to change after signing in:\n',
  );
  return password.reveal();
});
