import { execFile } from 'node:child_process';
import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { blocksOf } from '../manual/pages.js';
import { CLI, inRepo, runToEnd } from '../support/processes.js';
import { grantRoles, HAS_SERVERS } from '../support/servers.js';
import type { World } from '../support/world.js';

const run = promisify(execFile);

/** What the manual tells an operator to do, on servers or embedded. */
export function operatorOf(world: World) {
  const inFolder = (name: string) => join(world.platform.settings.TMPDIR!, name);
  const database = () => world.platform.settings.DATABASE_URL!;
  const cli = (...args: string[]) =>
    runToEnd([CLI, ...args, '--data', inFolder('data')], world.platform.settings);
  const script = async (path: string, args: string[] = [], changes: NodeJS.ProcessEnv = {}) =>
    runToEnd([inRepo(path), ...args], {
      ...world.platform.settings,
      DATABASE_URL: await world.platform.databaseUrl(),
      ...changes,
    });

  const [dump, load] = blocksOf('docs/backup.md#on-your-own-servers').map(
    ({ text }) =>
      () =>
        run('sh', ['-ec', text], { cwd: inFolder(''), env: { ...process.env, DATABASE_URL: database() } }),
  );

  return {
    inFolder,
    cli,
    script,
    async backUp() {
      if (HAS_SERVERS) await dump!();
      else await cp(inFolder('data'), inFolder('backup'), { recursive: true });
    },
    async restore() {
      if (!HAS_SERVERS) {
        await rm(inFolder('data'), { recursive: true });
        return cp(inFolder('backup'), inFolder('data'), { recursive: true });
      }
      await world.sql('DROP SCHEMA public CASCADE; CREATE SCHEMA public');
      await load!();
      await grantRoles(database());
    },
    logLines: (): Record<string, unknown>[] =>
      world.platform
        .logs()
        .split('\n')
        .filter((line) => line.startsWith('{'))
        .map((line) => JSON.parse(line)),
  };
}
