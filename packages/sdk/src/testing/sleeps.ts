import { setImmediate } from 'node:timers/promises';

/** Turns of the event loop with no call, after which an Action is taken to be waiting for a timer. */
const IDLE_TURNS = 50;

/** Fires an attempt's timers without waiting. Only when it is idle, so that a call's timeout is not taken for a sleep. */
export class Sleeps {
  readonly #timers = new Map<unknown, { due: number; fire: () => void }>();
  #now = 0;
  #idleTurns = 0;
  #isClosed = false;

  constructor(private readonly onSleep: () => void) {}

  add(handle: unknown, ms: number, fire: () => void): void {
    this.#timers.set(handle, { due: this.#now + ms, fire });
  }

  remove(handle: unknown): void {
    this.#timers.delete(handle);
  }

  noteActivity(): void {
    this.#idleTurns = 0;
  }

  /** Goes on until it is closed. */
  async skip(): Promise<void> {
    while ((await setImmediate(), !this.#isClosed)) {
      if (++this.#idleTurns < IDLE_TURNS) continue;
      const [next] = [...this.#timers].sort(([, a], [, b]) => a.due - b.due);
      if (!next) continue;
      const [handle, { due, fire }] = next;
      this.onSleep();
      this.remove(handle);
      this.noteActivity();
      this.#now = due;
      fire();
    }
  }

  close(): void {
    this.#isClosed = true;
  }
}
