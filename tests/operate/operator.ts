import { execFile } from 'node:child_process';
import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CLI, inRepo, runToEnd } from '../support/processes.js';
import { grantRoles, HAS_SERVERS } from '../support/servers.js';
import type { World } from '../support/world.js';

const run = promisify(execFile);

/** What docs/operations.md tells an operator to do, on servers or embedded. */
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

  return {
    inFolder,
    cli,
    script,
    async backUp() {
      if (HAS_SERVERS) await run('pg_dump', ['--format=custom', '--file', inFolder('backup'), database()]);
      else await cp(inFolder('data'), inFolder('backup'), { recursive: true });
    },
    async restore() {
      if (!HAS_SERVERS) {
        await rm(inFolder('data'), { recursive: true });
        return cp(inFolder('backup'), inFolder('data'), { recursive: true });
      }
      await world.sql('DROP SCHEMA public CASCADE; CREATE SCHEMA public');
      await run('pg_restore', [
        '--no-owner',
        '--no-acl',
        '--single-transaction',
        '--dbname',
        database(),
        inFolder('backup'),
      ]);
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
