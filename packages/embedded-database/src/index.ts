import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import pg from 'pg';
import { lockDataFolder, openEngine } from './data-folder.js';
import { SharedSession } from './shared-session.js';
import { listen } from './socket-server.js';

export { DataFolderError } from './data-folder.js';

export interface EmbeddedDatabase {
  /** For `pg` and Prisma's pg adapter. It changes with every start. */
  url: string;
  close(): Promise<void>;
}

const SOCKET_NAME = '.s.PGSQL.5432';
/** Keeps the whole socket path under the 104 bytes that macOS allows. */
const MAX_TEMP_PATH_BYTES = 64;
const VACUUM_MS = 10 * 60_000;

/** Opens the database in `dataDir`, creating it the first time, and serves it on a private Unix socket. */
export async function startEmbeddedDatabase(dataDir: string): Promise<EmbeddedDatabase> {
  const undo: (() => Promise<void>)[] = [];
  let closing: Promise<void> | undefined;
  const close = () =>
    (closing ??= (async () => {
      for (const step of undo.toReversed()) await step();
    })());

  try {
    const folder = resolve(dataDir);
    await mkdir(folder, { recursive: true, mode: 0o700 });

    // The socket asks for no password: the folder's mode, 0700, is what keeps other users out.
    const temp = Buffer.byteLength(resolve(tmpdir())) <= MAX_TEMP_PATH_BYTES ? tmpdir() : '/tmp';
    const socketDir = await mkdtemp(resolve(temp, 'tokenward-db-'));
    undo.push(() => rm(socketDir, { recursive: true, force: true }));

    // The socket is also the lock's sign of life, so it opens before the engine and closes after it.
    const socketPath = join(socketDir, SOCKET_NAME);
    const server = await listen(socketPath);
    undo.push(server.close);
    undo.push(await lockDataFolder(folder, socketPath));

    const engine = await openEngine(folder);
    undo.push(() => engine.close());
    server.serve(new SharedSession(engine));
    undo.push(server.dropClients);

    const url = `postgresql://postgres@localhost:5432/postgres?host=${encodeURIComponent(socketDir)}`;
    // A round that fails is made up for by the next.
    const vacuuming = setInterval(() => void vacuum(url).catch(() => undefined), VACUUM_MS).unref();
    undo.push(async () => clearInterval(vacuuming));
    return { url, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** PGlite has no autovacuum, so without this the space of deleted rows would never be used again. */
export async function vacuum(url: string): Promise<void> {
  const client = new pg.Client(url).on('error', () => undefined);
  await client.connect();
  await client.query('VACUUM ANALYZE').finally(() => client.end());
}
