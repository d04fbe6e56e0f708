import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { accountCommands } from './commands/account.js';
import { applicationCommands } from './commands/application.js';
import { assistantCommands } from './commands/assistants.js';
import { auditCommands } from './commands/audit.js';
import { authoringCommands } from './commands/authoring.js';
import { connectionCommands } from './commands/connections.js';
import { operationCommands } from './commands/operations.js';
import { peopleCommands } from './commands/people.js';
import { policyCommands } from './commands/policy.js';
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
accountCommands(program.commandsGroup('Sign in (TOKENWARD_URL and TOKENWARD_TOKEN override the login):'));
assistantCommands(program.commandsGroup('Use a server:'));
connectionCommands(program);
operationCommands(program);
policyCommands(program.commandsGroup('Manage a server:'));
peopleCommands(program);
auditCommands(program);
applicationCommands(program.commandsGroup('Call Actions from your own code:'));
