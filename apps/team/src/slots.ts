import type { Grant } from '@tokenward/contracts';

type Holder = Pick<Grant, 'workspace_id' | 'caller_id'>;

/** How many slots each may hold for every one that it leaves free. Of 16, a caller gets 10 and a workspace 12. */
const SHARE = { caller: 2, workspace: 4 };
/** A caller's further jobs stay on the queue, where another Team may take them. */
const MOST_WAITING = 64;

/**
 * Shares a fixed number of slots among workspaces and their callers. The fewer are free, the fewer each may hold, and
 * the last goes only to a workspace that has none. So jobs that hang never keep a quiet caller from starting.
 */
export class Slots {
  readonly #holders: Holder[] = [];
  readonly #waiting: { holder: Holder; admit(admitted: boolean): void }[] = [];
  #closed = false;

  constructor(private readonly size: number) {}

  /** Does the work once the holder may have a slot. Gives `undefined`, with nothing done, if it cannot wait here. */
  async run<T>(holder: Holder, work: () => Promise<T>): Promise<T | undefined> {
    const waiting = this.#waiting.filter((other) => isSameCaller(holder, other.holder));
    if (this.#closed || waiting.length >= MOST_WAITING) return undefined;
    const admitted = await new Promise<boolean>((admit) => {
      this.#waiting.push({ holder, admit });
      this.#admitWaiting();
    });
    if (!admitted) return undefined;
    try {
      return await work();
    } finally {
      this.#holders.splice(this.#holders.indexOf(holder), 1);
      this.#admitWaiting();
    }
  }

  /** Turns away all that have not begun. */
  close(): void {
    this.#closed = true;
    for (const { admit } of this.#waiting.splice(0)) admit(false);
  }

  /** In order of arrival, passing over those that hold their share. */
  #admitWaiting(): void {
    for (const entry of [...this.#waiting]) {
      if (!this.#fits(entry.holder)) continue;
      this.#waiting.splice(this.#waiting.indexOf(entry), 1);
      this.#holders.push(entry.holder);
      entry.admit(true);
    }
  }

  #fits(holder: Holder): boolean {
    const leftFree = this.size - this.#holders.length - 1;
    const ofWorkspace = this.#holders.filter(({ workspace_id }) => workspace_id === holder.workspace_id);
    if (ofWorkspace.length === 0) return leftFree >= 0;
    const ofCaller = ofWorkspace.filter((other) => isSameCaller(holder, other));
    if (ofCaller.length === 0) return leftFree > 0;
    return ofWorkspace.length < SHARE.workspace * leftFree && ofCaller.length < SHARE.caller * leftFree;
  }
}

function isSameCaller(one: Holder, other: Holder): boolean {
  return one.caller_id === other.caller_id && one.workspace_id === other.workspace_id;
}
