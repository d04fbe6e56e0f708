import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { applicationCommands } from './commands/application.js';
import { authoringCommands } from './commands/authoring.js';
import { clientCommands } from './commands/client.js';
import { serverCommands } from './commands/server.js';

const { version } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));

// Each command is imported when it runs, so that `check` does not pay for loading the servers.
export const program = new Command('tokenward')
  .description("Lets AI agents act on people's accounts without ever holding a credential.")
  .version(version)
  .showHelpAfterError('(Add --help for usage.)')
  .exitOverride();

authoringCommands(program.commandsGroup('Write an Assistant:'));
serverCommands(program.commandsGroup('Run Tokenward:'));
clientCommands(program.commandsGroup('Use a server (TOKENWARD_URL and TOKENWARD_TOKEN override the login):'));
applicationCommands(program.commandsGroup('Call Actions from your own code:'));
