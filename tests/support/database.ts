import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { migrate } from '@tokenward/database';
import { startEmbeddedDatabase } from '@tokenward/embedded-database';
import pg from 'pg';

const { DATABASE_URL, REDIS_URL } = process.env;

export const HAS_SERVERS = Boolean(DATABASE_URL && REDIS_URL);

export interface TestDatabase {
  url: string;
  close(): Promise<void>;
}

/** A new, migrated database: on the real server when there is one, otherwise embedded. */
export async function freshDatabase(): Promise<TestDatabase> {
  const database = await emptyDatabase();
  await migrate(database.url);
  return database;
}

export async function emptyDatabase(): Promise<TestDatabase> {
  if (!HAS_SERVERS) {
    const folder = await mkdtemp(join(tmpdir(), 'tokenward-test-'));
    const database = await startEmbeddedDatabase(folder);
    return { url: database.url, close: () => database.close().then(() => rm(folder, { recursive: true })) };
  }
  const name = `tokenward_test_${randomUUID().replaceAll('-', '')}`;
  const url = new URL(DATABASE_URL!);
  url.pathname = name;
  await query(DATABASE_URL!, `CREATE DATABASE ${name}`);
  return {
    url: url.href,
    close: async () => void (await query(DATABASE_URL!, `DROP DATABASE ${name} WITH (FORCE)`)),
  };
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
