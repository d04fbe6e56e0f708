import fs from 'node:fs';
import { NodeFS } from '@electric-sql/pglite/nodefs';

interface Stream {
  nfd: number;
  path: string;
}
type Operations = Record<string, (target: Stream, ...rest: unknown[]) => unknown>;

/** The parts of Emscripten's bridge to Node's files that its typings leave out. */
interface Bridge {
  node_ops: Operations;
  stream_ops: Operations;
  /** Runs `operation`, and turns Node's error into one that PostgreSQL sees as `errno`. */
  tryFSOperation(operation: () => void): void;
  convertNodeCode(error: unknown): number | undefined;
}

/** Emscripten numbers errors in its own way. */
const EIO = 29;
const WAL_FILE = /\/pg_wal\/[\dA-F]{24}$/;
const CHANGES_NOTHING = ['getattr', 'lookup', 'readdir', 'readlink', 'open', 'dup', 'read', 'llseek'];

/**
 * PGlite's access to files, with an `fsync` that reaches the disk. Its own reports success and does nothing.
 *
 * A sync of the write-ahead log is put off until `syncLog`, so that commits can share one. PostgreSQL takes the log to be
 * on the disk from the moment it asked, so the log is also synced before any other file is changed.
 */
export class SyncedFS extends NodeFS {
  /** The log file whose sync has been put off. */
  #unsynced: number | undefined;
  /** After a sync has failed, another could succeed without the lost bytes. So none is tried. */
  #failure: unknown;

  override async init(...args: Parameters<NodeFS['init']>): ReturnType<NodeFS['init']> {
    const { emscriptenOpts } = await super.init(...args);
    emscriptenOpts.preRun?.push(({ NODEFS }) => this.#patch(NODEFS as unknown as Bridge));
    return { emscriptenOpts };
  }

  get isSynced(): boolean {
    return this.#unsynced === undefined && this.#failure === undefined;
  }

  syncLog(): void {
    this.#trySync();
    if (this.#failure) throw this.#failure;
  }

  #trySync(): void {
    const file = this.#unsynced;
    this.#unsynced = undefined;
    try {
      // As a server does. The log's files have their size from the start, so this spares the file system's journal.
      if (file !== undefined) fs.fdatasyncSync(file);
    } catch (error) {
      this.#failure = error;
    }
  }

  #patch(bridge: Bridge): void {
    bridge.stream_ops.fsync = ({ nfd, path }) => {
      if (WAL_FILE.test(path)) this.#unsynced = nfd;
      else bridge.tryFSOperation(() => fs.fsyncSync(nfd));
      return 0;
    };
    for (const operations of [bridge.node_ops, bridge.stream_ops])
      for (const [name, operation] of Object.entries(operations)) {
        if (CHANGES_NOTHING.includes(name)) continue;
        operations[name] = (target, ...rest) => {
          const addsToLog = this.#unsynced !== undefined && target.nfd === this.#unsynced;
          if (name === 'close') this.#trySync();
          else if (!addsToLog) bridge.tryFSOperation(() => this.syncLog());
          return operation(target, ...rest);
        };
      }
    // An error that Emscripten has no number for, such as an exceeded quota, would pass for success.
    const { convertNodeCode } = bridge;
    bridge.convertNodeCode = (error) => convertNodeCode(error) ?? EIO;
  }
}
