import type { HeldWrite, OperationRecord, RecordedWrite, Write, WriteOutcome } from '@tokenward/contracts';
import type { AttemptEnd } from '@tokenward/runner';

/** What the Controller keeps between an operation's attempts, in memory. */
export class LocalRecord implements OperationRecord {
  replay: OperationRecord['replay'];
  writes: RecordedWrite[] = [];
  readonly bytes = 0;
  /** Whether any write took effect, or may have. */
  wrote = false;
  /** By the number of the call, in the present attempt. */
  readonly #claimed = new Map<number, string | undefined>();

  claim({ call, key }: Write): void {
    this.#claimed.set(call, key);
  }

  store({ call, state, reply }: WriteOutcome): void {
    const write = this.writes.find(({ key }) => key === this.#claimed.get(call));
    if (write && reply && (state === 'sent' || state === 'rejected')) Object.assign(write, { state, reply });
  }

  end({ writes, replay }: AttemptEnd): void {
    this.wrote ||= writes.some(({ state }) => state === 'sent' || state === 'unknown');
    if (replay) this.replay = JSON.parse(replay);
  }

  /** A new plan voids what is left of the last one. */
  approve(held: HeldWrite[], skipped: (index: number) => boolean): void {
    this.writes = [
      ...this.writes.filter(({ state }) => state !== 'approved'),
      ...held.map(({ key, before }, index): RecordedWrite => ({
        key,
        before,
        state: skipped(index) ? 'skipped' : 'approved',
      })),
    ];
  }
}
