import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { PGlite } from '@electric-sql/pglite';
import { SyncedFS } from './synced-fs.js';
import { FromClient, FromServer, message, MessageReader, onlyColumn, readError } from './wire.js';

const SETTINGS = [
  'fsync=on',
  // The default, fdatasync, does nothing in Emscripten and cannot be replaced.
  'wal_sync_method=fsync',
  // Old log files are deleted instead of kept for reuse, so their number tells how much was written.
  'wal_recycle=off',
  // All of it is resident from the start. The system's cache holds the rest, and gives it back when needed.
  'shared_buffers=16MB',
  'wal_buffers=1MB',
  // The tables of locks are sized by these, and there is one session.
  'max_connections=4',
  'autovacuum_worker_slots=1',
  'max_wal_senders=0',
  'max_locks_per_transaction=1024',
];
const START_PARAMS = [...PGlite.defaultStartParams, ...SETTINGS.flatMap((setting) => ['-c', setting])];

/** One run of PostgreSQL, from its start until it is closed or a fatal error stops it. */
export class Engine {
  #pglite: PGlite | undefined;
  readonly #files: SyncedFS;

  private constructor(pglite: PGlite, files: SyncedFS) {
    this.#pglite = pglite;
    this.#files = files;
  }

  static async start(cluster: string): Promise<Engine> {
    // The data folder has a lock of its own, and PostgreSQL refuses to start if a crash left this one empty.
    rmSync(join(cluster, 'postmaster.pid'), { force: true });

    // How much a function runs before V8 optimizes it. By default a start sets off more of that work than it does itself.
    setFlagsFromString('--wasm-tiering-budget=20000000');

    // PGlite's error does not say why a start failed. PostgreSQL's log does.
    let reason: string | undefined;
    const files = new SyncedFS(cluster);
    const pglite = new PGlite({
      fs: files,
      startParams: START_PARAMS,
      onStderr(line) {
        reason ??= /(?:FATAL|PANIC): +(.*)/.exec(line)?.[1];
        return false;
      },
    });
    try {
      await pglite.waitReady;
      return new Engine(pglite, files);
    } catch (error) {
      abandon(pglite);
      throw reason ? new Error(reason) : error;
    }
  }

  get running(): boolean {
    return this.#pglite !== undefined;
  }

  /** Whether every commit so far is on the disk. */
  get isSynced(): boolean {
    return this.#files.isSynced;
  }

  /** Puts every commit so far on the disk, or stops PostgreSQL and throws. */
  sync(): void {
    try {
      this.#files.syncLog();
    } catch (error) {
      this.#abandon();
      throw error;
    }
  }

  /**
   * Gives the replies to a client's messages, errors included. The client may see them only after `sync`. It throws only if
   * PostgreSQL has stopped.
   */
  async run(messages: Buffer[]): Promise<Buffer[]> {
    const pglite = this.#pglite;
    if (!pglite) throw new Error('PostgreSQL has stopped');
    try {
      const replies: Buffer[][] = [];
      // One at a time, because PGlite would feed the rest to a PostgreSQL that has crashed, or loop for ever.
      for (const bytes of messages) replies.push(await exchange(pglite, bytes));
      return replies.flat();
    } catch (error) {
      this.#abandon();
      throw error;
    }
  }

  /** Runs our own SQL, and gives the values of the one column that it may select. */
  async query(sql: string): Promise<string[]> {
    const replies = await this.run([message(FromClient.query, sql, '\0')]);
    this.sync();
    const error = replies.find((reply) => reply[0] === FromServer.error);
    if (error) throw new Error(readError(error).text);
    return replies.filter((reply) => reply[0] === FromServer.dataRow).map(onlyColumn);
  }

  async close(): Promise<void> {
    const pglite = this.#pglite;
    this.#pglite = undefined;
    await pglite?.close();
  }

  #abandon(): void {
    if (this.#pglite) abandon(this.#pglite);
    this.#pglite = undefined;
  }
}

async function exchange(pglite: PGlite, bytes: Buffer): Promise<Buffer[]> {
  const output: Buffer[] = [];
  await pglite.execProtocolRawStream(bytes, {
    // That step is for a browser's storage.
    syncToFs: false,
    // Copied, because the engine reuses the memory.
    onRawData: (chunk) => output.push(Buffer.from(chunk)),
  });
  const replies = new MessageReader('server').read(Buffer.concat(output));
  const errors = replies.filter((reply) => reply[0] === FromServer.error).map(readError);
  const fatal = errors.find((error) => error.fatal);
  if (fatal) throw new Error(fatal.text);
  return replies;
}

/** Frees a crashed engine's files and timers. `close` would also write its memory, now unsound, to the disk. */
function abandon(pglite: PGlite): void {
  try {
    pglite.Module._emscripten_force_exit(1);
  } catch {
    // Emscripten exits by throwing.
  }
}
