import { type Command, Option } from 'commander';
import { askingAtTerminal, client, inPerson, lazily, oneOf, paged, YES } from './options.js';

const run = lazily(() => import('../client/assistants.js'));
const action = lazily(() => import('../client/actions.js'));
const installer = lazily(() => import('../client/install.js'));

const READS = [
  '--reads <tools>',
  "for an owner: all of a remote MCP server's tools that need no approval, with commas",
] as const;

const replacing = (command: Command): Command =>
  command
    .option('--yes', 'agree to all that the new version asks for')
    .option('--keep-credentials', "let it use the installed version's connections and Stored Inputs")
    .option('--no-keep-credentials', 'remove them');

/** These also work with no noun before them. Gives `uninstall`. */
function lifecycleCommands(parent: Command, hidden: boolean): Command {
  replacing(
    inPerson(
      parent,
      'install <dir>',
      'Install or upgrade an Assistant from a folder, a zip or a tar, or a bundled one by name.',
    ),
  )
    .option('--as <id>', 'install it under another id, with credentials of its own')
    .option('--dry-run', 'only say what it asks for')
    .option(...READS)
    .action(installer('install'));
  paged(client(parent, 'versions <assistant>', "List an Assistant's admitted versions.", { hidden })).action(
    run('listVersions'),
  );
  replacing(
    inPerson(
      parent,
      'rollback <assistant> <digest>',
      'Install an earlier version again. The start of its digest is enough.',
      { hidden },
    ),
  ).action(installer('rollback'));
  return client(
    parent,
    'uninstall <assistant>',
    'Remove an Assistant, and revoke and forget its credentials.',
    { hidden },
  ).action(run('uninstall'));
}

export function assistantCommands(program: Command): void {
  askingAtTerminal(lifecycleCommands(program, true));

  const assistants = program
    .command('assistants')
    .description('Install and pause Assistants, and say who approves.');
  paged(client(assistants, 'list', 'List the installed Assistants.'))
    .option('--bundled', 'list those that can be installed by name instead')
    .action(run('listAssistants'));
  client(assistants, 'show <assistant>', 'Show what it may reach, its accounts and its approvers.').action(
    run('showAssistant'),
  );
  lifecycleCommands(assistants, false).option(...YES);
  inPerson(assistants, 'review <assistant>', 'Read and confirm one that was installed with a stored token.')
    .option(...READS)
    .option(...YES)
    .action(installer('review'));
  inPerson(assistants, 'mode <assistant> <name>', 'Make an Integration or a Stored Input shared or personal.')
    .addArgument(oneOf('<mode>', ['shared', 'personal']))
    .option(...YES)
    .action(run('setMode'));
  inPerson(
    assistants,
    'approvers <assistant> [emails...]',
    'Say who may approve its writes on shared accounts.',
  )
    .option('--any-member', 'in place of a list')
    .option('--not-caller', 'nobody may approve their own call')
    .addOption(new Option('--allow-caller', 'undo --not-caller').conflicts('notCaller'))
    .action(run('setApprovers'));
  client(assistants, 'pause <assistant>', 'Stop its calls, approvals and writes.').action(
    run('pauseAssistant'),
  );
  inPerson(assistants, 'resume <assistant>', 'End its pause.').action(run('resumeAssistant'));

  const actions = program.command('actions').description('See what can be called.');
  client(actions, 'list [assistant]', 'List the Actions that you may call.').action(action('listActions'));
  client(actions, 'show <assistant> <action>', 'Show one, with the schemas of its input and result.').action(
    action('showAction'),
  );
}
