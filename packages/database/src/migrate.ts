import { createHash, randomUUID } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import pg from 'pg';
import { outageOf, OUTAGES } from './outage.js';

const MIGRATIONS = new URL('../dist/migrations/', import.meta.url);
// The lock and the ledger are Prisma's own, so `prisma migrate` and this runner accept each other's work.
const LOCK = 72707369;
const LEDGER = `CREATE TABLE _prisma_migrations (
  id varchar(36) PRIMARY KEY, checksum varchar(64) NOT NULL, finished_at timestamptz,
  migration_name varchar(255) NOT NULL, logs text, rolled_back_at timestamptz,
  started_at timestamptz NOT NULL DEFAULT now(), applied_steps_count integer NOT NULL DEFAULT 0)`;

/** Applies the migrations that the database lacks, all or none, and returns their names. */
export async function migrate(url: string, folder: URL = MIGRATIONS): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const names = entries.flatMap((entry) => (entry.isDirectory() ? [entry.name] : [])).sort();
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 });
  await client.connect().catch((cause: NodeJS.ErrnoException) => {
    throw outageOf(cause) ? new Error(`${OUTAGES.down} (${cause.message || cause.code})`, { cause }) : cause;
  });
  try {
    await client.query(`BEGIN; SELECT pg_advisory_xact_lock(${LOCK})`);
    // Not `IF NOT EXISTS`, which needs the right to create tables even when there is nothing to do.
    const { rowCount } = await client.query(`SELECT WHERE to_regclass('_prisma_migrations') IS NULL`);
    if (rowCount) await client.query(LEDGER);
    const ledger = await client.query<{ migration_name: string; checksum: string }>(
      'SELECT migration_name, checksum FROM _prisma_migrations WHERE finished_at IS NOT NULL',
    );
    const checksums = new Map(ledger.rows.map((row) => [row.migration_name, row.checksum]));
    const unknown = [...checksums.keys()].find((name) => !names.includes(name));
    if (unknown) throw new Error(`The database was made by a newer Tokenward (migration ${unknown}).`);

    for (const name of names) {
      const sql = await readFile(new URL(`${name}/migration.sql`, folder), 'utf8');
      const checksum = createHash('sha256').update(sql).digest('hex');
      if (checksums.get(name) === checksum) continue;
      if (checksums.has(name)) throw new Error(`Migration ${name} was changed after it had been applied.`);
      await client.query(sql);
      await client.query(
        `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
         VALUES ($1, $2, $3, now(), 1)`,
        [randomUUID(), checksum, name],
      );
    }
    await client.query('COMMIT');
    return names.filter((name) => !checksums.has(name));
  } finally {
    await client.end();
  }
}
