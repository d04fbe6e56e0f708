import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { Exit } from '../terminal.js';

/** Outside any project, because an agent that works in a project reads all of it. */
const DEFAULT = envPaths('tokenward', { suffix: '' }).data;
const IN_PROJECT = '.tokenward';

export const isInstallation = (folder: string): boolean => existsSync(join(folder, 'keys.json'));

/** The folder that `--data` names, or else the user's own. */
export function dataFolder(named: string | undefined): string {
  if (named !== undefined) return named;
  if (!isInstallation(IN_PROJECT)) return DEFAULT;
  const found = `There is an installation in ${resolve(IN_PROJECT)}, where any agent that works in this folder can read its keys.`;
  if (existsSync(DEFAULT))
    throw new Exit(1, `${found}\nYour own data folder is ${DEFAULT}. Choose one with --data.`);
  throw new Exit(
    1,
    `${found} Nothing in it is lost. Move it to your own data folder:\n\n` +
      `  mkdir -p ${quoted(dirname(DEFAULT))} && mv ${IN_PROJECT} ${quoted(DEFAULT)}\n\nOr keep it here, with --data ${IN_PROJECT}`,
  );
}

/** For a folder that was put inside a repository. */
export function keepOutOfGit(folder: string): void {
  const file = join(folder, '.gitignore');
  if (!existsSync(file)) writeFileSync(file, '/.gitignore\n/keys.json*\n/database/\n');
}

const quoted = (path: string): string => `'${path.replaceAll("'", `'\\''`)}'`;
