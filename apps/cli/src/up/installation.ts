import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { startEmbeddedDatabase } from '@tokenward/embedded-database';
import { Env } from '@tokenward/service';
import { Exit } from '../terminal.js';
import { dataFolder, isInstallation } from './data-folder.js';
import { withKeys } from './keys.js';

export const onServers = (): boolean => Boolean(new Env(process.env).optionalSecret('DATABASE_URL'));

/** Runs an operator's task on what `up` would run on. `env` gives the settings, with the keys as they are by then. */
export async function onInstallation<T>(
  named: string | undefined,
  task: (env: () => Env) => Promise<T>,
): Promise<T> {
  const data = dataFolder(named);
  const hasKeys = isInstallation(data);
  if (!onServers() && !existsSync(join(data, 'database')))
    throw new Exit(1, `There is no data folder ${data}. Name it with --data, or set DATABASE_URL.`);
  const embedded = onServers() ? undefined : await startEmbeddedDatabase(join(data, 'database'));
  try {
    return await task(
      () =>
        new Env({
          ...(hasKeys ? withKeys(data) : process.env),
          ...(embedded && { DATABASE_URL: embedded.url }),
        }),
    );
  } finally {
    await embedded?.close();
  }
}
