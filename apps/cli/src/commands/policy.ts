import { type Command, InvalidArgumentError, Option } from 'commander';
import {
  askingAtTerminal,
  client,
  EXPIRES,
  inPerson,
  lazily,
  oneOf,
  paged,
  SEARCH,
  upTo,
  YES,
} from './options.js';

const key = lazily(() => import('../client/keys.js'));
const rule = lazily(() => import('../client/rules.js'));

function limit(text: string): { count: number; seconds: number } {
  const [, count, seconds] = /^(\d{1,9})\/(\d{1,9})$/.exec(text) ?? [];
  if (!seconds) throw new InvalidArgumentError('Give COUNT/SECONDS, such as 20/86400.');
  return { count: Number(count), seconds: Number(seconds) };
}

/** What agents may call, and what they may write with no person. */
export function policyCommands(program: Command): void {
  const keys = program.command('keys').description('Make, pause and revoke agent keys.');
  inPerson(keys, 'create <name>', 'Make a key, which takes your password. It is shown once.')
    .option('--action <actions...>', 'limit it to assistant/action or assistant/*')
    .option(...EXPIRES)
    .option('--rate-limit <number>', 'operations a minute (default: 600)', upTo(1_000_000))
    .option('--service', "for an owner: the workspace's own key, for shared accounts only")
    .addOption(
      new Option('--audit', 'for an owner: a service key that only reads the audit log').conflicts('action'),
    )
    .action(key('createKey'));
  paged(client(keys, 'list', 'List the keys.'))
    .option(...SEARCH)
    .action(key('listKeys'));
  askingAtTerminal(client(keys, 'revoke <id>', 'Revoke a key.')).action(key('revokeKey'));
  client(keys, 'pause <id>', 'Stop its calls and writes.').action(key('pauseKey'));
  inPerson(keys, 'resume <id>', 'End its pause.').action(key('resumeKey'));

  const rules = program.command('rules').description('Allow or deny writes without a person.');
  paged(client(rules, 'list', 'List the rules.')).action(rule('listRules'));
  inPerson(rules, 'create', 'Make one. A term that is left out fits every write, except --query.')
    .addArgument(oneOf('<effect>', ['allow', 'deny']))
    .argument('<assistant>')
    .option('--action <id>', 'only this Action')
    .option('--key <id>', "only this key's calls")
    .option('--host <host>', 'only writes to this host')
    .option('--method <method>', 'such as POST', (text) => text.toUpperCase())
    .option('--path <pattern>', 'such as /client/v4/zones/*/dns_records')
    .option('--query <json>', "each parameter's values, or * for any")
    .option('--body <json>', 'a JSON Schema that the body must fit')
    .option('--limit <count/seconds>', 'for allow: the most writes in that time', limit)
    .option(...EXPIRES)
    .action(rule('createRule'));
  inPerson(rules, 'delete <id>', 'Delete one.')
    .option(...YES)
    .action(rule('deleteRule'));
}
