import { type Command, Option } from 'commander';
import { client, inPerson, lazily, oneOf, paged, SEARCH, YES } from './options.js';

const run = lazily(() => import('../client/people.js'));
const operator = lazily(() => import('../client/operators.js'));
const workspace = lazily(() => import('../client/workspaces.js'));

const ROLES = ['owner', 'member', 'user'];

export function peopleCommands(program: Command): void {
  const people = program.command('people').description('Invite and remove people, and set their roles.');
  paged(client(people, 'list', "List the workspace's people."))
    .option(...SEARCH)
    .action(run('listPeople'));
  inPerson(people, 'invite', 'Print a link for you to send.')
    .addOption(new Option('--role <role>', 'what they may do').choices(ROLES).default('user'))
    .action(run('invite'));
  paged(inPerson(people, 'invitations', 'List the links that still work.')).action(run('listInvitations'));
  inPerson(people, 'withdraw <invitation>', 'End one of them.')
    .option(...YES)
    .action(run('withdraw'));
  inPerson(people, 'role <email>', "Change a person's role.")
    .addArgument(oneOf('<role>', ROLES))
    .action(run('setRole'));
  inPerson(people, 'remove <email>', 'Remove a person, and list what is left to do by hand.')
    .option(...YES)
    .action(run('removePerson'));
  client(people, 'domains', 'List the email domains whose people join by single sign-on.').action(
    run('showDomains'),
  );
  inPerson(people, 'set-domains [domains...]', 'Replace that list.')
    .option(...YES)
    .action(run('setDomains'));

  const workspaces = program.command('workspaces').description('Make, pause and delete workspaces.');
  client(workspaces, 'list', 'List yours.').action(workspace('listWorkspaces'));
  inPerson(workspaces, 'create <id>', 'For an operator: make one, and be its owner.')
    .option('--name <name>', 'default: its id')
    .action(workspace('createWorkspace'));
  inPerson(workspaces, 'rename <id> <name>', 'Change its name. Its id stays.').action(
    workspace('renameWorkspace'),
  );
  client(workspaces, 'pause [id]', 'Stop all its calls, approvals and writes.').action(
    workspace('pauseWorkspace'),
  );
  inPerson(workspaces, 'resume [id]', 'End its pause.').action(workspace('resumeWorkspace'));
  inPerson(workspaces, 'delete <id>', 'Delete it, and revoke its connections.')
    .option(...YES)
    .action(workspace('deleteWorkspace'));

  const operators = program.command('operators').description('Say who runs the installation.');
  paged(client(operators, 'list', 'List the operators.')).action(operator('listOperators'));
  inPerson(operators, 'add <email>', 'Make a person one.').action(operator('addOperator'));
  inPerson(operators, 'remove <email>', 'Take that role away.')
    .option(...YES)
    .action(operator('removeOperator'));
}
