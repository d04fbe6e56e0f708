import type { Slot } from '@tokenward/runner';
import { afterWaiting } from '@tokenward/sandbox';
import { type Holder, Slots } from './slots.js';

/** How many attempts may be under way for each that may work. */
const UNDER_WAY_PER_SLOT = 20;
/** A shorter wait is not worth parking for. */
const PARK_AFTER_MS = 25;
/** Of the files, requests and replies that Team may hold for an attempt which has no slot. */
const MOST_PARKED_BYTES = 2 * 2 ** 20;

/**
 * An attempt needs a slot to run its code or to hold much memory, so the slots bound both. One that only waits for a
 * provider is parked, and lends its slot to the others meanwhile.
 */
export class AttemptSlots {
  readonly #underWay: Slots;
  readonly #working: Slots;

  constructor(size: number) {
    this.#underWay = new Slots(size * UNDER_WAY_PER_SLOT);
    this.#working = new Slots(size);
  }

  /** Gives `undefined`, with nothing done, if the attempt cannot wait here. */
  run<T>(holder: Holder, work: (slot: Slot) => Promise<T>): Promise<T | undefined> {
    return this.#underWay.run(holder, async () => {
      if (!(await this.#working.take(holder))) return undefined;
      const slot = new HeldSlot(this.#working, holder);
      try {
        return await work(slot);
      } finally {
        slot.end();
      }
    });
  }

  /** Turns away all that have not begun. */
  close(): void {
    this.#underWay.close();
    this.#working.close();
  }
}

class HeldSlot implements Slot {
  #state: 'held' | 'lent' | 'ended' = 'held';
  #retaking: Promise<void> | undefined;
  #bytes = 0;

  constructor(
    private readonly slots: Slots,
    private readonly holder: Holder,
  ) {}

  async wait<T>(event: Promise<T>, park = async () => true): Promise<T> {
    let parking: Promise<void> | undefined;
    const cancel = afterWaiting(PARK_AFTER_MS, () => void (parking = this.#lend(park)));
    const value = await event.finally(cancel);
    await parking;
    await this.#retake();
    return value;
  }

  count(bytes: number): Promise<void> | undefined {
    this.#bytes += bytes;
    return this.#bytes > MOST_PARKED_BYTES ? this.#retake() : undefined;
  }

  async keep(): Promise<void> {
    await this.count(Infinity);
  }

  end(): void {
    if (this.#state === 'held') this.slots.release(this.holder);
    this.#state = 'ended';
  }

  async #lend(park: () => Promise<boolean>): Promise<void> {
    const mayLend = () => this.#state === 'held' && this.#bytes <= MOST_PARKED_BYTES;
    if (!(mayLend() && (await park()) && mayLend())) return;
    this.#state = 'lent';
    this.slots.release(this.holder);
  }

  #retake(): Promise<void> | undefined {
    if (this.#state !== 'lent') return undefined;
    return (this.#retaking ??= this.slots.take(this.holder, { hasBegun: true }).then(() => {
      this.#retaking = undefined;
      if (this.#state === 'ended') this.slots.release(this.holder);
      else this.#state = 'held';
    }));
  }
}
