import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Engine } from './engine.js';

/** The paths of the write-ahead log's files, 16 MB each. Their names sort in the order they are written. */
export function walFiles(cluster: string): string[] {
  const folder = join(cluster, 'pg_wal');
  return readdirSync(folder)
    .filter((name) => /^[\dA-F]{24}$/.test(name))
    .map((name) => join(folder, name));
}

/**
 * The first read of a new row notes on its page that the row is committed. If a checkpoint has come between,
 * that copies the whole page to the log, so reading could fill a disk. Before the checkpoint it costs little.
 */
export async function markCommittedRows(engine: Engine): Promise<void> {
  try {
    await engine.query('VACUUM (INDEX_CLEANUP off, TRUNCATE off)');
  } catch (error) {
    // A table that cannot be vacuumed must not hold up the checkpoint.
    if (!engine.running) throw error;
  }
}

/** Moves the log's changes into the tables' files, and deletes all of the log that is then not needed. */
export async function shrinkWal(engine: Engine, cluster: string): Promise<void> {
  const [current] = await engine.query('CHECKPOINT; SELECT pg_walfile_name(pg_current_wal_insert_lsn())');
  if (!current) return;
  // Release 0.1.0 kept up to 1 GB of spare files ahead of the current one, and no checkpoint deletes those.
  for (const file of walFiles(cluster)) if (file > join(cluster, 'pg_wal', current)) rmSync(file);
}
