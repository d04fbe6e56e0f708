// First, since whatever is loaded before it is loaded twice.
if (process.argv[2] === 'up') await (await import('./up/allocator.js')).withAllocatorSettings();
const [{ CommanderError }, { program }] = await Promise.all([import('commander'), import('./commands.js')]);

// A reader such as `head` may stop early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

let json = false;
program.hook('preAction', (_, command) => void (json = Boolean(command.opts().json)));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  const { Exit, inert, printJson, stdout, tell } = await import('./terminal.js');
  const { message, problem } = error instanceof AggregateError ? error.errors[0] : error;
  const status = error instanceof Exit ? error.status : 1;
  if (message) tell(inert(message.trimEnd()));
  if (json && status !== 0 && !stdout.taken)
    printJson({ error: { code: status === 2 ? 'usage' : 'failed', ...problem, message } });
  // What was written to a pipe must get out first.
  process.stdout.write('', () => process.exit(status));
}
