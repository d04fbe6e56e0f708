import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';

const VACUUM_MS = 10 * 60_000;
const FLUSH_MS = 1000;

/** Starts the work that is due by the clock, and gives a function that stops it. */
export function startChores(url: string): () => void {
  const stopping = new AbortController();
  async function repeat(chore: (url: string) => Promise<void>, pauseMs: number): Promise<void> {
    while (!stopping.signal.aborted) {
      // A round that fails is made up for by the next.
      await sleep(pauseMs, url, { signal: stopping.signal, ref: false })
        .then(chore)
        .catch(() => undefined);
    }
  }
  void repeat(vacuum, VACUUM_MS);
  void repeat(flushWal, FLUSH_MS);
  return () => stopping.abort();
}

/** PGlite has no autovacuum, so without this the space of deleted rows would never be used again. */
export function vacuum(url: string): Promise<void> {
  return runAsClient(url, 'VACUUM ANALYZE');
}

/**
 * PGlite has no WAL writer, so a commit with `synchronous_commit = off` would stay in memory until the next
 * ordinary commit, however long that takes. Logging an empty message with `flush` writes out all before it.
 */
function flushWal(url: string): Promise<void> {
  return runAsClient(
    url,
    `SELECT pg_logical_emit_message(false, '', '', flush => true)
     WHERE pg_current_wal_insert_lsn() > pg_current_wal_flush_lsn()`,
  );
}

async function runAsClient(url: string, sql: string): Promise<void> {
  const client = new pg.Client(url).on('error', () => undefined);
  await client.connect();
  await client.query(sql).finally(() => client.end());
}
