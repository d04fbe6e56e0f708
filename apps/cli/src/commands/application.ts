import type { Command } from 'commander';

export function applicationCommands(program: Command): void {
  program
    .command('client')
    .description('Write the package @tokenward/client, for `npm install`. Its path goes to stdout.')
    .option('--out <dir>', 'the folder to write it in', '.')
    .action(async (options) => (await import('../client/tarball.js')).packClient(options));

  program
    .command('types')
    .description('Write the TypeScript types of the Actions that your key or your login reaches.')
    .requiredOption('--out <file>', 'the file to write, such as src/actions.ts')
    .option('--workspace <id>', "the workspace (default: the key's own, or the one chosen at login)")
    .action(async (options) => (await import('../client/types.js')).writeTypes(options));
}
