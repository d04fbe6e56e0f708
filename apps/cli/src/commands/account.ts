import type { Command } from 'commander';
import { client, inPerson, lazily, YES } from './options.js';

const run = lazily(() => import('../client/account.js'));

const BROWSER = ['--browser', 'confirm in the console, as single sign-on and passkeys need'] as const;

export function accountCommands(program: Command): void {
  inPerson(program, 'login', 'Sign in, and keep a token that cannot answer for you.')
    .option('--url <url>', 'the server (default: http://localhost:7400)')
    .option('--email <email>', 'without it you are asked')
    .option(...BROWSER)
    .action(async (options) => (await import('../client/login.js')).login(options));
  client(program, 'logout', 'End the token at the server, and forget it.').action(run('logout'));
  inPerson(program, 'session', "Print a session's token, for a script's TOKENWARD_TOKEN. It is not stored.")
    .option('--email <email>', 'default: that of the login')
    .option(...BROWSER)
    .action(run('openSession'));

  const account = program.command('account').description('See your account, and change its factors.');
  client(account, 'show', 'Say who you are, with your workspaces and factors.').action(run('showAccount'));
  inPerson(account, 'join <link>', 'Use an invitation or the set-up link. A new account gets this password.')
    .requiredOption('--email <email>', 'yours')
    .action(run('join'));
  inPerson(account, 'change-password', 'With --password-stdin, the new one is the second line.').action(
    run('changePassword'),
  );
  inPerson(account, 'add-authenticator', 'Print the key for an authenticator app.').action(
    run('addAuthenticator'),
  );
  inPerson(
    account,
    'confirm-authenticator <first-code>',
    'Finish adding it, if that began with no terminal.',
  ).action(run('confirmAuthenticator'));
  inPerson(account, 'sign-out-others', 'End your sessions and stored tokens, this login too.').action(
    run('signOutOthers'),
  );
  inPerson(account, 'remove-authenticator', 'Remove it.')
    .option(...YES)
    .action(run('removeAuthenticator'));
}
