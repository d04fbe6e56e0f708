import { Database } from '@tokenward/database';
import { rotateVault } from '@tokenward/oauth-broker';
import { Env } from '@tokenward/service';
import { Exit } from '../terminal.js';
import { dataFolder, isInstallation } from './data-folder.js';
import { onInstallation, onServers } from './installation.js';
import { keysIn, randomKey, replaceKeys } from './keys.js';

const [CURRENT, PREVIOUS] = ['TOKENWARD_VAULT_KEY', 'TOKENWARD_VAULT_PREVIOUS_KEY'] as const;

/** Replaces the data folder's vault key. The folder holds both keys until the last value is sealed again. */
export async function rotateVaultKey(options: { data?: string }): Promise<void> {
  const data = dataFolder(options.data);
  const given = new Env(process.env);
  const fromEnvironment = given.optionalSecret(CURRENT) ?? given.optionalSecret(PREVIOUS);
  const report = await onInstallation(data, async (env) => {
    if (fromEnvironment)
      return `${await rotateVault(env())} The keys are the environment's, so none was made.`;
    if (!isInstallation(data)) throw new Exit(1, `There is no keys.json in ${data}.`);
    if (onServers()) await refuseIfInUse(env());

    const { [PREVIOUS]: unfinished, ...keys } = keysIn(data);
    const next = unfinished ? keys : { ...keys, [CURRENT]: randomKey() };
    replaceKeys(data, { ...next, [PREVIOUS]: unfinished ?? keys[CURRENT] });
    const done = await rotateVault(env());
    replaceKeys(data, next);
    return `${done} Back up ${data} again.`;
  });
  console.log(report);
}

/** An `up` that is running would go on sealing with the key that is about to be dropped. Embedded, its lock says so. */
async function refuseIfInUse(env: Env): Promise<void> {
  const db = new Database(env.databaseUrl().reveal());
  const others = await db.$queryRaw<unknown[]>`
    SELECT pid FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user AND backend_type = 'client backend'
      AND pid <> pg_backend_pid()`.finally(() => db.$disconnect());
  if (others.length > 0)
    throw new Exit(1, 'The database is in use by another process. Stop `tokenward up` first.');
}
