import { Command, CommanderError, InvalidArgumentError } from 'commander';

// Each command is imported when it runs, so that `check` does not pay for loading the servers.
const program = new Command('tokenward')
  .description("Lets AI agents act on people's accounts without ever holding a credential.")
  .showHelpAfterError('(Add --help for usage.)')
  .exitOverride();

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < 1 || Number(text) > 65_535)
    throw new InvalidArgumentError('Give a number from 1 to 65535.');
  return Number(text);
}

program
  .command('up')
  .description('Run the Controller, Team and the OAuth broker on loopback, until Ctrl-C.')
  .option('--data <dir>', 'where keys and the embedded database are kept', '.tokenward')
  .option('--port <number>', 'the public port (default: 7400)', port)
  .option('--unconfined-python', 'run Python Actions with no sandbox; for your own code only')
  .action(async (options) => (await import('./up/up.js')).up(options));

program
  .command('demo')
  .description('Show the main job, step by step, against a local stand-in for Cloudflare.')
  .option('--keep', "stay up afterwards, and print the console's address and login")
  .action(async (options) => (await import('./demo/demo.js')).demo(options));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  const cause = error instanceof AggregateError ? error.errors[0] : error;
  process.stderr.write(`${(cause as Error).message.trim()}\n`);
  process.exit(1);
}
