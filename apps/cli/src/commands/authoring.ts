import { type Command, Option } from 'commander';
import { another, FILE, INPUT, UNCONFINED } from './options.js';

export function authoringCommands(program: Command): void {
  program
    .command('new <name>')
    .description('Make an Assistant that checks, runs and passes its own test.')
    .addOption(
      new Option('--language <language>', "the Actions' language")
        .choices(['typescript', 'python'])
        .default('typescript'),
    )
    .addOption(new Option('--spec <format>', 'the Assistant format').choices(['1', '2']).default('2'))
    .action(async (name, options) => (await import('../new/new.js')).newProject(name, options));

  const importing = program.command('import').description('Make an Assistant with no code from an API.');

  importing
    .command('openapi <file>')
    .description('From an OpenAPI 2.0, 3.0 or 3.1 description, in JSON or YAML.')
    .requiredOption('--out <dir>', 'a new or empty folder, or that of an earlier import')
    .option('--id <id>', "the Assistant's id (default: from the description's title)")
    .option('--tag <tag>', 'only the operations with this tag; may be repeated', another)
    .option('--operation <id>', 'only this operation, beside those of any --tag; may be repeated', another)
    .option('--server <url>', "the API's https URL, in place of the description's")
    .option('--provider <id>', "use this provider's Integration, in place of Stored Inputs")
    .addOption(
      new Option(
        '--auth <kind>',
        "bearer, basic, header:NAME or query:NAME, in place of the description's schemes",
      ).conflicts('provider'),
    )
    .option('--json', 'print what was imported and left out on stdout')
    .action(async (file, options) => (await import('../import/openapi.js')).importOpenApiFile(file, options));

  importing
    .command('mcp <url>')
    .description("From a remote MCP server's tools.")
    .requiredOption('--out <dir>', 'the folder to write: a new one, or an earlier import')
    .option('--id <id>', "the Assistant's id")
    .option('--token', 'list the tools with a token, read unseen from the terminal or from stdin')
    .addOption(new Option('--oauth', 'list them after a sign-in in your browser').conflicts('token'))
    .option('--credential', 'calls need a connection, though anyone may list the tools')
    .option('--no-credential', 'calls need none, though the server offers OAuth')
    .option('--json', 'print what was imported and left out, on stdout')
    .action(async (url, options) => (await import('../import/mcp.js')).importFromMcp(url, options));

  program
    .command('check [dir]')
    .description('Derive the contract and print every problem that admission would find.')
    .option('--json', 'print the contract, or the diagnostics, on stdout')
    .option(...UNCONFINED)
    .action(async (dir = '.', options) => (await import('../authoring/check.js')).check(dir, options));

  program
    .command('run <action>')
    .description('Run one Action in the real sandbox, with no server. The result goes to stdout.')
    .option('--dir <dir>', "the Assistant's folder", '.')
    .option(...INPUT)
    .option(...FILE)
    .option('--plan', 'print the plan of its writes on stdout, and send none')
    .addOption(new Option('--yes', 'send its writes without asking').conflicts(['plan', 'watch']))
    .option('--watch', 'run it again whenever a file is saved')
    .option('--json', 'print diagnostics as JSON too')
    .option(...UNCONFINED)
    .addHelpText(
      'after',
      `
Credentials come from the environment, never from a flag:
  TOKENWARD_TOKEN_<PROVIDER>  a token of your own, such as TOKENWARD_TOKEN_CLOUDFLARE
  TOKENWARD_INPUT_<ID>        a Stored Input; without it you are asked

Example:
  tokenward run count-records --input '{"domain": "example.com"}'`,
    )
    .action(async (action, options) => (await import('../authoring/run.js')).run(action, options));

  program
    .command('pack [dir]')
    .description('Write the archive that a server takes, with the libraries in it.')
    .requiredOption('--out <file>', 'where to write it')
    .option('--python-version <version>', "the server's Python, such as 3.12 (default: this machine's)")
    .option('--platform <tag>', "the server's platform, such as manylinux_2_36_x86_64")
    .option('--json', 'print JSON on stdout')
    .action(async (dir = '.', options) => (await import('../pack/pack.js')).pack(dir, options));

  program
    .command('translate [dir]')
    .description('Have a language model fill in the translations that locales/ lacks.')
    .option('--json', 'print what was added and what is missing on stdout')
    .option(...UNCONFINED)
    .addHelpText(
      'after',
      `
The model is named in the environment. With these set, \`install\` translates too:
  TOKENWARD_TRANSLATE_URL    an OpenAI-compatible API, such as http://localhost:11434/v1
  TOKENWARD_TRANSLATE_MODEL  one of its models
  TOKENWARD_TRANSLATE_KEY    its key, if it needs one`,
    )
    .action(async (dir = '.', options) =>
      (await import('../translate/translate.js')).translate(dir, options),
    );
}
