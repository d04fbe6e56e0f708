import { type Command } from 'commander';
import { DATA, STOPPED_DATA, UNCONFINED, upTo, workspaceOption } from './options.js';

export function serverCommands(program: Command): void {
  program
    .command('up')
    .description('Run the Controller, Team and the OAuth broker on loopback, until Ctrl-C.')
    .option(
      '--data <dir>',
      "where keys and the embedded database are kept (default: your user's data folder)",
    )
    .option('--port <number>', 'the public port (default: 7400)', upTo(65_535))
    .option(...UNCONFINED)
    .action(async (options) => {
      // Loading the servers takes seconds by itself.
      process.stderr.write('Starting Tokenward…\n');
      await (await import('../up/up.js')).up(options);
    });

  program
    .command('demo')
    .description('Show the main job, step by step, against a local stand-in for Cloudflare.')
    .option('--keep', "stay up afterwards, and print the console's address and login")
    .action(async (options) => (await import('../demo/demo.js')).demo(options));

  program
    .command('recover <email>')
    .description(
      'Give a locked-out person a new password, and remove their other factors. Run it on the server.',
    )
    .option(...DATA)
    .action(async (email, options) => (await import('../up/recover.js')).recover(email, options));

  program
    .command('operator <email>')
    .description('Make a person an operator, when none is left to do it. Run it on the server.')
    .option(...DATA)
    .action(async (email, options) => (await import('../up/operator.js')).makeOperator(email, options));

  program
    .command('rotate-vault-key')
    .description("Replace the data folder's vault key, and seal every credential again.")
    .option(...STOPPED_DATA)
    .action(async (options) => (await import('../up/rotate.js')).rotateVaultKey(options));

  program
    .command('after-restore')
    .description('After restoring a snapshot of the whole machine: nothing unfinished in it runs again.')
    .option(...STOPPED_DATA)
    .action(async (options) => (await import('../up/after-restore.js')).makeRestoreSafe(options));

  program
    .command('doctor')
    .description('Say what works on this machine, try each connected provider, and say how to mend the rest.')
    .argument('[name]', "try only this provider's or Assistant's connections, and fail unless they work")
    .addOption(workspaceOption())
    .option('--json', 'print JSON on stdout')
    .action(async (name, options) => (await import('../doctor.js')).doctor(name, options));
}
