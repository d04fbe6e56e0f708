import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { startChores } from './chores.js';
import { ensureCluster } from './cluster.js';
import { createDataFolder, lockDataFolder } from './data-folder.js';
import { DataFolderError, reasonOf } from './errors.js';
import { SharedSession } from './shared-session.js';
import { listen } from './socket-server.js';
import { Supervisor } from './supervisor.js';

export { DataFolderError } from './errors.js';

export interface EmbeddedDatabase {
  /** For `pg` and Prisma's pg adapter. It changes with every start. */
  url: string;
  close(): Promise<void>;
}

const SOCKET_NAME = '.s.PGSQL.5432';
/** Keeps the whole socket path under the 104 bytes that macOS allows. */
const MAX_TEMP_PATH_BYTES = 64;

/** Opens the database in `dataDir`, creating it the first time, and serves it on a private Unix socket. */
export async function startEmbeddedDatabase(dataDir: string): Promise<EmbeddedDatabase> {
  const undo: (() => Promise<void> | void)[] = [];
  let closing: Promise<void> | undefined;
  const close = () =>
    (closing ??= (async () => {
      for (const step of undo.toReversed()) await step();
    })());

  const folder = resolve(dataDir);
  try {
    await createDataFolder(folder);

    // The socket asks for no password: the folder's mode, 0700, is what keeps other users out.
    const temp = Buffer.byteLength(resolve(tmpdir())) <= MAX_TEMP_PATH_BYTES ? tmpdir() : '/tmp';
    const socketDir = await mkdtemp(resolve(temp, 'tokenward-db-'));
    undo.push(() => rm(socketDir, { recursive: true, force: true }));

    // The socket is also the lock's sign of life, so it opens before the engine and closes after it.
    const socketPath = join(socketDir, SOCKET_NAME);
    const server = await listen(socketPath);
    undo.push(server.close);
    undo.push(await lockDataFolder(folder, socketPath));

    const supervisor = await Supervisor.start(ensureCluster(folder));
    undo.push(() => supervisor.close());
    server.serve(new SharedSession(supervisor));
    undo.push(server.dropClients);

    const url = `postgresql://postgres@localhost:5432/postgres?host=${encodeURIComponent(socketDir)}`;
    undo.push(startChores(url));
    return { url, close };
  } catch (error) {
    await close();
    if (error instanceof DataFolderError) throw error;
    throw new DataFolderError(`The data folder ${folder} cannot be opened: ${reasonOf(error)}.`);
  }
}
