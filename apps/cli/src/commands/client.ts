import { type Command, Option } from 'commander';
import { client, FILE, head, inPerson, INPUT, INSTALLATION, time, upTo } from './options.js';

export function clientCommands(program: Command): void {
  inPerson(program, 'login', 'Sign in, and keep a token that cannot answer for you.')
    .option('--url <url>', 'the server (default: http://localhost:7400)')
    .option('--email <email>', 'without it you are asked')
    .option('--browser', 'confirm in the console, as single sign-on and passkeys need')
    .action(async (options) => (await import('../client/login.js')).login(options));

  inPerson(
    program,
    'install <dir>',
    'Install or upgrade an Assistant from a folder, a zip or a tar, or a bundled one by name.',
  )
    .option(
      '--reads <tools>',
      "for an owner: all of a remote MCP server's tools that need no approval, with commas",
    )
    .action(async (dir, options) => (await import('../client/install.js')).install(dir, options));

  client(program, 'versions <assistant>', "List an Assistant's admitted versions.").action(
    async (assistant, options) => (await import('../client/install.js')).versions(assistant, options),
  );

  inPerson(
    program,
    'rollback <assistant> <digest>',
    'Install an earlier version again. The start of its digest is enough.',
  ).action(async (assistant, digest, options) =>
    (await import('../client/install.js')).rollback(assistant, digest, options),
  );

  client(
    program,
    'uninstall <assistant>',
    'Remove an Assistant, and revoke and forget its credentials.',
  ).action(async (assistant, options) =>
    (await import('../client/install.js')).uninstall(assistant, options),
  );

  inPerson(
    program,
    'connect <assistant> <name>',
    "Connect an Assistant's Integration, or enter its Stored Input.",
  )
    .option('--token', 'paste a token, unseen or on stdin, in place of OAuth in the browser')
    .option('--allow-writes', "with --token, for an operator: also enable the Integration's write scopes")
    .option('--no-probe', 'with --token: save a Stored Input without trying it')
    .action(async (assistant, name, options) =>
      options.token
        ? (await import('../client/paste.js')).paste(assistant, name, options)
        : (await import('../client/connect.js')).connect(assistant, name, options),
    );

  client(
    program,
    'disconnect <assistant> <provider>',
    "End an Integration's connection, and forget its token.",
  ).action(async (assistant, provider, options) =>
    (await import('../client/connect.js')).disconnect(assistant, provider, options),
  );

  client(program, 'invoke <assistant> <action>', 'Call an installed Action. The result goes to stdout.')
    .option(...INPUT)
    .option(...FILE)
    .action(async (assistant, action, options) =>
      (await import('../client/invoke.js')).invoke(assistant, action, options),
    );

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

  const keys = program.command('keys').description('Make, list and revoke agent keys.');
  inPerson(keys, 'create <name>', 'Make a key, which takes your password. It is shown once.')
    .option('--action <actions...>', 'limit it to assistant/action or assistant/*')
    .option('--expires <when>', 'days, such as 30d, or an ISO date', time)
    .option('--rate-limit <number>', 'operations a minute (default: 600)', upTo(1_000_000))
    .action(async (name, options) => (await import('../client/keys.js')).createKey(name, options));
  client(keys, 'list', 'List the keys.').action(async (options) =>
    (await import('../client/keys.js')).listKeys(options),
  );
  client(keys, 'revoke <id>', 'Revoke a key.').action(async (id, options) =>
    (await import('../client/keys.js')).revokeKey(id, options),
  );

  const DISCONNECT = [
    '--disconnect',
    'agree to forget its OAuth client and connections, where that is needed',
  ] as const;
  const providers = program.command('providers').description("Add and remove an operator's own providers.");
  inPerson(providers, 'put <file>', 'Add or replace one, with no restart.')
    .option('--id <id>', "its id (default: the file's name)")
    .option(...DISCONNECT)
    .action(async (file, options) => (await import('../client/providers.js')).putProvider(file, options));
  inPerson(providers, 'remove <id>', 'Remove one.')
    .option(...DISCONNECT)
    .action(async (id, options) => (await import('../client/providers.js')).removeProvider(id, options));

  const audit = program.command('audit').description('List, verify and export the audit log.');
  client(audit, 'list', 'List the latest events.')
    .option(...INSTALLATION)
    .option('--operation <id>', "only this operation's")
    .option('--limit <number>', 'how many', upTo(1000), 50)
    .action(async (options) => (await import('../client/audit.js')).listAudit(options));
  client(audit, 'verify', 'Check that no event was edited, removed or reordered.')
    .option(...INSTALLATION)
    .option('--file <path>', 'check a JSON Lines export instead, with no server')
    .option('--head <sequence:hash>', 'a head saved earlier, which the log must still hold', head)
    .action(async (options) => (await import('../client/audit.js')).verifyAudit(options));
  client(audit, 'export', 'Write the whole log to stdout.')
    .option(...INSTALLATION)
    .addOption(
      new Option('--format <format>', 'JSON Lines or CSV').choices(['jsonl', 'csv']).default('jsonl'),
    )
    .action(async (options) => (await import('../client/audit.js')).exportAudit(options));
}
