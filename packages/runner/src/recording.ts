import { type FetchReply, LIMITS, type OperationRecord, type Replay, type Step } from '@tokenward/contracts';
import { GuestError } from '@tokenward/sandbox';

const STEP_BYTES = 100;

/** A point in an attempt: before this call was begun, and after so many steps. */
export interface Place {
  call: number;
  steps: number;
}

export function sizeOf({
  headers = [],
  body = '',
}: {
  headers?: string[][];
  body?: string;
  error?: string;
}): number {
  return Math.ceil(body.length * 0.75) + headers.flat().join('').length;
}

export const recordFull = (): GuestError =>
  new GuestError(
    'limit_reached',
    `The operation's replies and writes come to more than ${LIMITS.recordBytes / 2 ** 20} MiB.`,
  );

/** What the next attempt must be given again. Too much of it is no fault until there is to be a next attempt. */
export class Recording {
  #steps: Step[] = [];
  #replies: { call: number; key: string; reply: FetchReply }[] = [];
  #stepCount = 0;
  #bytes: { writes: number; replay: number };
  #end: Place | undefined;

  constructor(record: OperationRecord | undefined) {
    const replies = record?.writes.reduce((sum, { reply = {} }) => sum + sizeOf(reply), 0) ?? 0;
    this.#bytes = { writes: (record?.bytes ?? 0) + replies, replay: 0 };
  }

  placeOf(call: number): Place {
    return { call, steps: this.#stepCount };
  }

  /** Leaves out all that comes after this place. */
  endAt(place: Place): void {
    if (place.call < (this.#end?.call ?? Infinity)) this.#end = place;
  }

  /** `read` is the call that was answered, unless it is a plan's write, whose reply is kept with it. */
  add(step: Step, read?: { call: number; key: string; reply: FetchReply }): void {
    const kept = read && read.call < (this.#end?.call ?? Infinity) ? read : undefined;
    this.#stepCount++;
    this.#bytes.replay += STEP_BYTES + sizeOf(kept?.reply ?? {});
    if (this.#bytes.replay > LIMITS.recordBytes) {
      [this.#steps, this.#replies] = [[], []];
      return;
    }
    this.#steps.push(step);
    if (kept) this.#replies.push(kept);
  }

  /** Takes room for a part of a write, if there is any. Room for a held one must also leave some for the replay. */
  reserve(bytes: number, held: boolean): boolean {
    if (this.#bytes.writes + bytes + (held ? this.#bytes.replay : 0) > LIMITS.recordBytes) return false;
    this.#bytes.writes += bytes;
    return true;
  }

  /** The JSON of a {@link Replay}, unless it is too large. */
  toReplay(start: number): string | undefined {
    if (this.#bytes.replay > LIMITS.recordBytes) return undefined;
    const { call: end = Infinity, steps = Infinity } = this.#end ?? {};
    const replies = this.#replies.flatMap(({ call, key, reply }) => (call < end ? [[key, reply]] : []));
    return JSON.stringify({
      start,
      steps: this.#steps.slice(0, steps),
      replies: Object.fromEntries(replies),
    } satisfies Replay);
  }
}
