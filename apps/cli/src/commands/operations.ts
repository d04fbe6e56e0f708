import { type Command, Option } from 'commander';
import {
  another,
  client,
  FILE,
  inPerson,
  INPUT,
  lazily,
  oneOf,
  paged,
  SEARCH,
  seconds,
  SINCE,
  UNTIL,
  upTo,
  YES,
} from './options.js';

const run = lazily(() => import('../client/operations.js'));
const respond = lazily(() => import('../client/respond.js'));

const FINGERPRINT = [
  '--fingerprint <fingerprint>',
  'only if it still waits on the request that `show` gave this for',
] as const;

export function operationCommands(program: Command): void {
  client(program, 'invoke <assistant> <action>', 'Call an installed Action. The result goes to stdout.')
    .option(...INPUT)
    .option(...FILE)
    .option('--idempotency-key <key>', 'the same call with the same key gives the same operation')
    .option('--wait <seconds>', 'wait this long at most, also for a person to answer', seconds)
    .option('--no-wait', "print the operation's id at once")
    .addHelpText(
      'after',
      '\nWith no terminal and no --wait, it exits with 3 as soon as a person must answer.',
    )
    .action(async (assistant, action, options) =>
      (await import('../client/invoke.js')).invoke(assistant, action, options),
    );

  client(program, 'inbox', 'List the operations that wait for a person, and then the uncertain ones.').action(
    run('inbox'),
  );

  const operations = program.command('operations').description('See, approve, deny and cancel calls.');
  paged(client(operations, 'list', 'List them, newest first.'), 50)
    .option('--status <status>', 'such as waiting, failed or uncertain')
    .option('--assistant <id>', "only this Assistant's")
    .option('--action <id>', "only this Action's")
    .option('--caller <id>', "only this key's or person's")
    .option('--wrote', 'only those that sent a write, or may have')
    .option(...SINCE)
    .option(...UNTIL)
    .option(...SEARCH)
    .action(run('listOperations'));
  client(operations, 'show <operation>', 'Show its input, writes, result and any request.').action(
    run('showOperation'),
  );
  client(operations, 'wait <operation>', 'Wait for its end, through any request, and print the result.')
    .option('--timeout <seconds>', 'exit with 3 after this long', seconds)
    .action(run('wait'));
  client(operations, 'logs <operation>', 'Show what the Action printed.').action(run('logs'));
  inPerson(operations, 'approve <operation>', 'Show its plan or request, and approve it.')
    .option(
      '--skip <number>',
      'leave out the write with this number; may be repeated',
      (text, earlier: number[] = []) => [...earlier, upTo(1_000_000)(text)],
    )
    .option(...FINGERPRINT)
    .option(...YES)
    .action(respond('approve'));
  inPerson(operations, 'deny <operation>', 'Deny its request.')
    .option('--reason <text>', 'the agent is told')
    .option(...FINGERPRINT)
    .action(respond('deny'));
  inPerson(operations, 'answer <operation>', 'Answer its question. A secret is read unseen, or from stdin.')
    .option('--value <value>', 'the answer; repeat it for several choices', another)
    .option(...FINGERPRINT)
    .action(respond('answer'));
  client(operations, 'cancel <operation>', 'Stop it before its next write.')
    .option(...YES)
    .action(run('cancel'));
  inPerson(operations, 'settle <operation>', "Say whether an uncertain operation's write happened.")
    .addArgument(oneOf('<outcome>', ['occurred', 'not_occurred']))
    .option('--result <json>', 'the result to give its caller, if it did')
    .option(...YES)
    .action(run('settle'));
  client(operations, 'download <file-id>', 'Save a file that `show` lists.')
    .requiredOption('--out <file>', 'a file that does not exist yet')
    .action(run('download'));

  program
    .command('mcp')
    .description('Bridge stdio to the MCP endpoint, with the agent key in TOKENWARD_TOKEN.')
    .addOption(
      new Option('--tools <listing>', 'list all Actions, or three search tools in their place').choices([
        'all',
        'search',
      ]),
    )
    .action(async (options) => (await import('../client/mcp.js')).bridge(options));
}
