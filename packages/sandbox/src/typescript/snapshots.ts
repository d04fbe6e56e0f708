import { LRUCache } from 'lru-cache';
import { rm } from 'node:fs/promises';

const MAX_BYTES = 512 * 2 ** 20;

export type Snapshots = LRUCache<string, true>;

/** The paths of the snapshots on disk. Past the budget the least used is removed, and is made again when it is needed. */
export function trackSnapshots(): Snapshots {
  return new LRUCache({
    maxSize: MAX_BYTES,
    noDisposeOnSet: true,
    dispose: (_, path) => void rm(path, { force: true }).catch(() => undefined),
  });
}
