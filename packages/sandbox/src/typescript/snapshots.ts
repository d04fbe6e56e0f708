import { rm } from 'node:fs/promises';

const MAX_BYTES = 512 * 2 ** 20;

/** An attempt's hold on a snapshot, which may not have been made yet. */
export interface SnapshotUse {
  path: string;
  onSaved(bytes: number): void;
  release(): void;
}

/**
 * The snapshots on disk. Past the budget the least used are removed, and are made again when they are needed. A parked
 * attempt is its changes to one, so one that is in use stays, and one that is made again gets a new path.
 */
export class Snapshots {
  /** The last was used last. */
  readonly #byName = new Map<string, { path: string; bytes: number; users: number }>();
  #made = 0;
  #bytes = 0;

  use(name: string): SnapshotUse {
    const snapshot = this.#byName.get(name) ?? {
      path: `${name}-${this.#made++}.snapshot`,
      bytes: 0,
      users: 0,
    };
    this.#byName.delete(name);
    this.#byName.set(name, snapshot);
    snapshot.users++;
    return {
      path: snapshot.path,
      onSaved: (bytes) => {
        this.#bytes += snapshot.bytes = bytes;
        this.#trim();
      },
      release: () => {
        if (--snapshot.users === 0 && snapshot.bytes === 0) this.#byName.delete(name);
      },
    };
  }

  #trim(): void {
    for (const [name, { path, bytes, users }] of this.#byName) {
      if (this.#bytes <= MAX_BYTES) return;
      if (users > 0) continue;
      this.#byName.delete(name);
      this.#bytes -= bytes;
      rm(path, { force: true }).catch(() => undefined);
    }
  }
}
