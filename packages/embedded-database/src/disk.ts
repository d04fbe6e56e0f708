import fs from 'node:fs';
import { join } from 'node:path';

/** Room for a transaction that is under way, a new 16 MB file of the write-ahead log and a checkpoint. */
export const RESERVE_BYTES = 64 * 2 ** 20;

export function isNearlyFull(path: string): boolean {
  const { blocks, bavail, bsize } = fs.statfsSync(path);
  // Some network and FUSE file systems report no size at all.
  return blocks > 0 && bavail * bsize < RESERVE_BYTES;
}

/** Returns once a file's content, or a folder's list of names, is on the disk. */
export function sync(path: string): void {
  const descriptor = fs.openSync(path, 'r');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

export function syncTree(folder: string): void {
  for (const path of fs.readdirSync(folder, { recursive: true, encoding: 'utf8' })) sync(join(folder, path));
  sync(folder);
}
