import fs from 'node:fs';
import { NodeFS } from '@electric-sql/pglite/nodefs';

/** The parts of Emscripten's bridge to Node's files that its typings leave out. */
interface Bridge {
  stream_ops: { fsync?(stream: { nfd: number; path: string }): number };
  /** Runs `operation`, and turns Node's error into one that PostgreSQL sees as `errno`. */
  tryFSOperation(operation: () => void): void;
  convertNodeCode(error: unknown): number | undefined;
}

/** Emscripten numbers errors in its own way. */
const EIO = 29;
const WAL_FILE = /\/pg_wal\/[\dA-F]{24}$/;

/** PGlite's access to files, with an `fsync` that reaches the disk. Its own reports success and does nothing. */
export class SyncedFS extends NodeFS {
  override async init(...args: Parameters<NodeFS['init']>): ReturnType<NodeFS['init']> {
    const { emscriptenOpts } = await super.init(...args);
    emscriptenOpts.preRun?.push(({ NODEFS }) => addSync(NODEFS as unknown as Bridge));
    return { emscriptenOpts };
  }
}

function addSync(bridge: Bridge): void {
  bridge.stream_ops.fsync = ({ nfd, path }) => {
    // As a server does for its log, whose files have their size from the start. It spares the file system's journal.
    bridge.tryFSOperation(() => (WAL_FILE.test(path) ? fs.fdatasyncSync(nfd) : fs.fsyncSync(nfd)));
    return 0;
  };
  // An error that Emscripten has no number for, such as an exceeded quota, would pass for success.
  const { convertNodeCode } = bridge;
  bridge.convertNodeCode = (error) => convertNodeCode(error) ?? EIO;
}
