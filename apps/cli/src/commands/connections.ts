import { type Command, Option } from 'commander';
import { askingAtTerminal, client, inPerson, lazily, paged, SEARCH, seconds, YES } from './options.js';

const run = lazily(() => import('../client/connections.js'));
const revocation = lazily(() => import('../client/revocations.js'));
const provider = lazily(() => import('../client/providers.js'));

const DISCONNECT = [
  '--disconnect',
  'agree to forget its OAuth client and connections, where that is needed',
] as const;

/** These also work with no noun before them. Gives `disconnect`. */
function connectCommands(parent: Command, hidden: boolean): Command {
  inPerson(
    parent,
    'connect <assistant> <name>',
    "Connect an Assistant's Integration, or enter its Stored Input.",
  )
    .option('--token', 'paste a token, unseen or on stdin, in place of OAuth in the browser')
    .option('--allow-writes', "with --token, for an operator: also enable the Integration's write scopes")
    .option('--no-probe', 'with --token: save a Stored Input without trying it')
    .option(
      '--wait <seconds>',
      'how long to wait for the browser (default: 600 at a terminal, else not at all)',
      seconds,
    )
    .action(async (assistant, name, options) =>
      options.token
        ? (await import('../client/paste.js')).paste(assistant, name, options)
        : (await import('../client/connect.js')).connect(assistant, name, options),
    );
  return client(
    parent,
    'disconnect <assistant> <name>',
    "End an Integration's connection, or forget a Stored Input.",
    { hidden },
  ).action(run('disconnect'));
}

export function connectionCommands(program: Command): void {
  askingAtTerminal(connectCommands(program, true));

  const connections = program
    .command('connections')
    .description('See, check and end connections and Stored Inputs.');
  paged(client(connections, 'list', 'List them, each with its account and who made it.'))
    .option('--assistant <id>', "only this Assistant's")
    .option('--person <email>', 'only those that this person made')
    .addOption(new Option('--mode <mode>', 'only those of this mode').choices(['shared', 'personal']))
    .option(...SEARCH)
    .action(run('listConnections'));
  connectCommands(connections, false).option(...YES);
  client(connections, 'check <assistant> <provider>', 'Try a connection at its provider.').action(
    run('checkConnection'),
  );
  inPerson(
    connections,
    'confirm-routes <assistant> <provider>',
    'Let it use the write routes that its scopes have gained.',
  )
    .option(...YES)
    .action(run('confirmRoutes'));
  paged(client(connections, 'revocations', 'List ended connections whose tokens may still work.')).action(
    revocation('listRevocations'),
  );
  inPerson(connections, 'dismiss <revocation>', 'Take one off that list.')
    .option(...YES)
    .action(revocation('dismissRevocation'));
  client(
    connections,
    'revoke-all',
    "For an incident: revoke the workspace's connections, Stored Inputs and keys.",
  )
    .option('--keep-keys', 'leave the keys')
    .addOption(
      new Option('--keep-connections', 'leave the connections and Stored Inputs').conflicts('keepKeys'),
    )
    .option(...YES)
    .action(revocation('revokeAll'));

  const providers = program
    .command('providers')
    .description('Set OAuth clients and write scopes, and add your own providers.');
  paged(client(providers, 'list', 'List the providers.')).action(provider('listProviders'));
  client(providers, 'show <provider>', 'Show its redirect URI and scopes.').action(provider('showProvider'));
  inPerson(
    providers,
    'set-client <provider> <client-id>',
    'Save its OAuth client. The secret is read unseen, or from stdin.',
  )
    .option('--no-secret', 'it has none, or keeps the one that is saved')
    .action(provider('setClient'));
  inPerson(providers, 'remove-client <provider>', 'Remove its OAuth client, and end its connections.')
    .option(...YES)
    .action(provider('removeClient'));
  inPerson(providers, 'enable <provider> <scopes...>', 'Switch write scopes on, in every workspace.').action(
    provider('enableScopes'),
  );
  inPerson(providers, 'disable <provider> <scopes...>', 'Switch them off.').action(provider('disableScopes'));
  inPerson(providers, 'put <file>', 'Add or replace one of your own, with no restart.')
    .option('--id <id>', "its id (default: the file's name)")
    .option(...DISCONNECT)
    .action(provider('putProvider'));
  askingAtTerminal(inPerson(providers, 'remove <id>', 'Remove one of your own.'))
    .option(...DISCONNECT)
    .action(provider('removeProvider'));
}
