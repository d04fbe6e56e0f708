import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { migrate, setUpRoles } from '@tokenward/database';
import { startEmbeddedDatabase } from '@tokenward/embedded-database';
import pg from 'pg';

const { DATABASE_URL, REDIS_URL } = process.env;

const PASSWORD = 'for tests';

export const HAS_SERVERS = Boolean(DATABASE_URL && REDIS_URL);

export interface TestDatabase {
  url: string;
  close(): Promise<void>;
}

/** A new database, on the real server when there is one and otherwise embedded. It is migrated after `fill`. */
export async function freshDatabase(fill?: (url: string) => Promise<unknown>): Promise<TestDatabase> {
  const database = await emptyDatabase();
  await fill?.(database.url);
  await migrate(database.url);
  if (HAS_SERVERS) await grantRoles(database.url);
  return database;
}

export async function emptyDatabase(): Promise<TestDatabase> {
  if (!HAS_SERVERS) {
    const folder = await mkdtemp(join(tmpdir(), 'tokenward-test-'));
    const database = await startEmbeddedDatabase(folder);
    return {
      url: database.url,
      close: () => database.close().then(() => rm(folder, { recursive: true })),
    };
  }
  const name = `tokenward_test_${randomUUID().replaceAll('-', '')}`;
  const url = new URL(DATABASE_URL!);
  url.pathname = name;
  await query(DATABASE_URL!, `CREATE DATABASE ${name}`);
  return {
    url: url.href,
    async close() {
      await query(DATABASE_URL!, `DROP DATABASE ${name} WITH (FORCE)`);
      await query(DATABASE_URL!, `DROP ROLE IF EXISTS ${name}_controller, ${name}_broker`);
    },
  };
}

export const grantRoles = (url: string) => setUpRoles(url, { controller: PASSWORD, broker: PASSWORD });

/** On a server, a database's address with an app's own role. */
export function roleUrl(databaseUrl: string, app: string, password = PASSWORD) {
  const url = new URL(databaseUrl);
  return HAS_SERVERS
    ? Object.assign(url, { username: `${url.pathname.slice(1)}_${app}`, password }).href
    : databaseUrl;
}

export async function query(url: string, sql: string, values: unknown[] = []) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}
