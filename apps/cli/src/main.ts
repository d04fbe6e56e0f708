import { CommanderError } from 'commander';
import { program } from './commands.js';

// A reader such as `head` may stop early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  const { Exit, inert, tell } = await import('./terminal.js');
  const { message } = error instanceof AggregateError ? error.errors[0] : error;
  if (message) tell(inert(message.trimEnd()));
  // What was written to a pipe must get out first.
  process.stdout.write('', () => process.exit(error instanceof Exit ? error.status : 1));
}
