import type { Grant } from '@tokenward/contracts';

export type Holder = Pick<Grant, 'workspace_id' | 'caller_id'>;

/** How many slots each may hold for every one that it leaves free. Of 16, a caller gets 10 and a workspace 12. */
const SHARE = { caller: 2, workspace: 4 };
/** A caller's further jobs stay on the queue, where another Team may take them. */
const MOST_WAITING = 64;

interface Waiter {
  workspace: string;
  caller: string;
  hasBegun: boolean;
  admit(admitted: boolean): void;
}

/**
 * Shares a fixed number of slots among workspaces and their callers. The fewer are free, the fewer each may hold, and
 * the last goes only to a workspace that has none. So jobs that hang never keep a quiet caller from starting.
 */
export class Slots {
  #free: number;
  /** By workspace, and by caller. */
  readonly #held = new Map<string, number>();
  #waiting: Waiter[] = [];
  #closed = false;

  constructor(size: number) {
    this.#free = size;
  }

  /** Does the work once the holder may have a slot. Gives `undefined`, with nothing done, if it cannot wait here. */
  async run<T>(holder: Holder, work: () => Promise<T>): Promise<T | undefined> {
    const { caller } = keysOf(holder);
    if (this.#waiting.filter((other) => other.caller === caller).length >= MOST_WAITING) return undefined;
    if (!(await this.take(holder))) return undefined;
    try {
      return await work();
    } finally {
      this.release(holder);
    }
  }

  /** False if the slots close first. Work that has begun goes before all that has not, and is never turned away. */
  take(holder: Holder, { hasBegun = false } = {}): Promise<boolean> {
    if (this.#closed && !hasBegun) return Promise.resolve(false);
    return new Promise((admit) => {
      const waiter = { ...keysOf(holder), hasBegun, admit };
      if (this.#admit(waiter)) return;
      const place = hasBegun ? this.#waiting.findLastIndex((other) => other.hasBegun) + 1 : Infinity;
      this.#waiting.splice(place, 0, waiter);
    });
  }

  release(holder: Holder): void {
    this.#count(keysOf(holder), -1);
    // In order, passing over those that hold their share.
    this.#waiting = this.#waiting.filter((waiter) => !this.#admit(waiter));
  }

  /** Turns away all that have not begun. */
  close(): void {
    this.#closed = true;
    for (const { hasBegun, admit } of this.#waiting) if (!hasBegun) admit(false);
    this.#waiting = this.#waiting.filter(({ hasBegun }) => hasBegun);
  }

  #admit(waiter: Waiter): boolean {
    if (!this.#fits(waiter)) return false;
    this.#count(waiter, 1);
    waiter.admit(true);
    return true;
  }

  #fits({ workspace, caller }: Waiter): boolean {
    const leftFree = this.#free - 1;
    const [ofWorkspace, ofCaller] = [this.#held.get(workspace), this.#held.get(caller)];
    if (!ofWorkspace) return leftFree >= 0;
    if (!ofCaller) return leftFree > 0;
    return ofWorkspace < SHARE.workspace * leftFree && ofCaller < SHARE.caller * leftFree;
  }

  #count({ workspace, caller }: Pick<Waiter, 'workspace' | 'caller'>, change: 1 | -1): void {
    this.#free -= change;
    for (const key of [workspace, caller]) {
      const held = (this.#held.get(key) ?? 0) + change;
      if (held > 0) this.#held.set(key, held);
      else this.#held.delete(key);
    }
  }
}

function keysOf({ workspace_id, caller_id }: Holder) {
  return { workspace: workspace_id, caller: `${workspace_id} ${caller_id}` };
}
