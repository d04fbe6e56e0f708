import type { Write, WriteOutcome, WriteState } from '@tokenward/contracts';

const LONGEST_REASON = 300;

/** What a status says of a write. A 307 or 308 asks for the request to be sent elsewhere, so it was not carried out. */
export function stateAfter(status: number): WriteState {
  if (status >= 500 || status === 408) return 'unknown';
  return status >= 400 || status === 307 || status === 308 ? 'rejected' : 'sent';
}

/** What became of one attempt's writes, and whether another may be sent. */
export class Writes {
  /** The provider's latest refusal of a write, in its own words. */
  rejection: string | undefined;

  readonly #outcomes = new Map<number, WriteOutcome>();
  /** The writes whose outcome the Action cannot know, and so may try again. */
  readonly #inDoubt: Write[] = [];

  get outcomes(): WriteOutcome[] {
    return [...this.#outcomes.values()];
  }

  /** False if it could repeat an earlier write. The provider drops a repeat only if both carry the idempotency key. */
  begin(write: Write): boolean {
    if (!this.#inDoubt.every(({ keyed }) => keyed && write.keyed)) return false;
    this.#note(write, 'not_sent', null);
    return true;
  }

  /** With no `body`, the reply was kept from the Action. */
  replied(write: Write, status: number, body: Buffer | undefined): void {
    const state = stateAfter(status);
    this.#note(write, state, status);
    if (state === 'rejected') {
      const reason = body?.toString('utf8', 0, LONGEST_REASON).replace(/\s+/g, ' ').trim();
      this.rejection = `${write.host} answered ${write.method} ${write.path} with ${status}${reason ? `: ${reason}` : ''}`;
    } else if (state === 'unknown' || !body) {
      this.#inDoubt.push(write);
    }
  }

  /** It may have left, and no reply came. */
  lost(write: Write): void {
    this.#note(write, 'unknown', null);
    this.#inDoubt.push(write);
  }

  #note({ call }: Write, state: WriteState, status: number | null): void {
    this.#outcomes.set(call, { call, state, status });
  }
}
