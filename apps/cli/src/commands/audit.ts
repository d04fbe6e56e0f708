import { type Command, Option } from 'commander';
import {
  another,
  client,
  head,
  inPerson,
  INSTALLATION,
  lazily,
  paged,
  SEARCH,
  SINCE,
  UNTIL,
  YES,
} from './options.js';

const run = lazily(() => import('../client/audit.js'));
const follower = lazily(() => import('../client/audit-follow.js'));
const notice = lazily(() => import('../client/notices.js'));

/** The ways to learn what has happened. */
export function auditCommands(program: Command): void {
  const audit = program.command('audit').description('List, follow, verify and export the audit log.');
  paged(client(audit, 'list', 'List the latest events.'), 50)
    .option(...INSTALLATION)
    .option('--operation <id>', "only this operation's")
    .option('--type <type>', 'such as provider.call')
    .option('--actor <id>', "only this key's or person's")
    .option(...SINCE)
    .option(...UNTIL)
    .option(...SEARCH)
    .action(run('listAudit'));
  client(audit, 'follow', 'Print each event as it comes, one a line, until stopped. An audit key is enough.')
    .option(...INSTALLATION)
    .option('--cursor <sequence>', 'begin after this event (default: at the first)')
    .option('--cursor-file <path>', 'keep the cursor here, and go on from it at the next start')
    .action(follower('followAudit'));
  client(audit, 'verify', 'Check that no event was edited, removed or reordered.')
    .option(...INSTALLATION)
    .option('--file <path>', 'check a JSON Lines export instead, with no server')
    .option('--head <sequence:hash>', 'a head saved earlier, which the log must still hold', head)
    .action(run('verifyAudit'));
  client(audit, 'export', 'Write the whole log to stdout.')
    .option(...INSTALLATION)
    .addOption(
      new Option('--format <format>', 'JSON Lines or CSV').choices(['jsonl', 'csv']).default('jsonl'),
    )
    .action(run('exportAudit'));
  paged(client(audit, 'activity', 'Count provider calls and refusals, by the hour.')).action(
    run('listActivity'),
  );

  const webhooks = program.command('webhooks').description('Send events to a URL.');
  paged(inPerson(webhooks, 'list', 'List them.')).action(notice('listWebhooks'));
  inPerson(
    webhooks,
    'create <url>',
    'Make one, and print its secret. A URL of - is read unseen, or from stdin.',
  )
    .requiredOption(
      '--event <event>',
      'request.created, operation.ended, connection.broken or audit; may be repeated',
      another,
    )
    .addOption(new Option('--format <format>', 'of the body').choices(['plain', 'slack']))
    .action(notice('createWebhook'));
  inPerson(webhooks, 'delete <id>', 'Delete one.')
    .option(...YES)
    .action(notice('deleteWebhook'));

  const mail = program.command('mail').description('Be mailed when a request waits.');
  client(mail, 'show', 'Say whether you are.').action(notice('showMail'));
  inPerson(mail, 'subscribe', 'Turn it on.').action(notice('subscribe'));
  inPerson(mail, 'unsubscribe', 'Turn it off.').action(notice('unsubscribe'));
}
