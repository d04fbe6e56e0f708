// What an operator can do at the server, with only the database's address.
import type { Secret } from '@tokenward/contracts';
import { Database, migrate } from '@tokenward/database';
import type { Env } from '@tokenward/service';
import { Operators } from './identity/operators.service.js';
import * as accounts from './identity/recovery.service.js';
import * as restore from './lifecycle/restore.service.js';

export const afterRestore = (env: Env): Promise<string> => onDatabase(env, (db) => restore.afterRestore(db));

export const recoverAccount = (env: Env, email: string): Promise<Secret> =>
  onDatabase(env, (db) => accounts.recoverAccount(db, email));

export const addOperator = (env: Env, email: string): Promise<string> =>
  onDatabase(env, async (db) => `${(await new Operators(db).add(email)).email} is an operator.`);

async function onDatabase<T>(env: Env, command: (db: Database) => Promise<T>): Promise<T> {
  const url = env.databaseUrl().reveal();
  await migrate(url);
  const db = new Database(url);
  return command(db).finally(() => db.$disconnect());
}
