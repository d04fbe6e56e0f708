import { EventEmitter } from 'node:events';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { Queues } from '@tokenward/queue';

/** A wake-up can be lost, so a waiter also looks this often. */
const POLL_MS = 1_000;

/** Holds a request until something in the database has changed, whichever Controller changed it. */
@Injectable()
export class Waiters implements OnModuleInit, OnModuleDestroy {
  readonly #wakes = new EventEmitter().setMaxListeners(0);
  #stopping = false;

  constructor(private readonly queues: Queues) {}

  onModuleInit(): Promise<void> {
    return this.queues.onWake((topic) => this.#wakes.emit(`wake:${topic}`));
  }

  onModuleDestroy(): void {
    this.#stopping = true;
  }

  wake(topic: string): void {
    this.queues.wake(topic);
  }

  /** The first value of `read` that is `done`, or its last one when the time is up. */
  async until<T>(topic: string, ms: number, read: () => Promise<T>, done: (value: T) => boolean): Promise<T> {
    const deadline = Date.now() + ms;
    for (;;) {
      let wake = (): void => undefined;
      const woken = new Promise<void>((resolve) => (wake = resolve));
      const timer = setTimeout(wake, Math.min(POLL_MS, deadline - Date.now()));
      this.#wakes.on(`wake:${topic}`, wake);
      try {
        const value = await read();
        if (done(value) || this.#stopping || Date.now() >= deadline) return value;
        await woken;
      } finally {
        clearTimeout(timer);
        this.#wakes.off(`wake:${topic}`, wake);
      }
    }
  }
}
