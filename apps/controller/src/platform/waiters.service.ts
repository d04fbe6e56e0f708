import { EventEmitter } from 'node:events';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { outageOf } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import { LRUCache } from 'lru-cache';

/** A wake-up can be lost, so a waiter also looks this often. */
const POLL_MS = 1_000;

/** Holds a request until something in the database has changed, whichever Controller changed it. */
@Injectable()
export class Waiters implements OnModuleInit, OnModuleDestroy {
  readonly #wakes = new EventEmitter().setMaxListeners(0);
  /** Topics whose wake-up may have come between a caller's reading and its waiting. */
  readonly #recent = new LRUCache<string, true>({ max: 2_000 });
  #stopping = false;

  constructor(private readonly queues: Queues) {}

  onModuleInit(): Promise<void> {
    return this.queues.onWake((topic) => void this.#notify(topic));
  }

  onModuleDestroy(): void {
    this.#stopping = true;
  }

  /**
   * Waiters in this process get `value`, if there is one, and need not read it. Other Controllers are told only when
   * nobody waits here: a second waiter is rare, and finds out at its next look.
   */
  wake(topic: string, value?: unknown): void {
    if (!this.#notify(topic, value)) this.queues.wake(topic);
  }

  /** Reaches the listeners of every Controller, this one too. */
  wakeAll(topic: string): void {
    this.queues.wake(topic);
  }

  /** Gives the function that stops the listening. */
  listen(topic: string, listener: () => void): () => void {
    this.#wakes.on(`wake:${topic}`, listener);
    return () => void this.#wakes.off(`wake:${topic}`, listener);
  }

  /** Given `value`, which was just read: the first one that is `done`, or the last when the time is up. */
  async until<T>(
    topic: string,
    value: T,
    ms: number,
    read: () => Promise<T>,
    done: (value: T) => boolean,
  ): Promise<T> {
    const deadline = Date.now() + ms;
    let news: { value?: T } | undefined = this.#recent.has(topic) ? {} : undefined;
    let rouse = (): void => undefined;
    const listener = (told?: T): void => {
      news = { value: told };
      rouse();
    };
    this.#wakes.on(`wake:${topic}`, listener);
    try {
      while (!done(value) && !this.#stopping && Date.now() < deadline) {
        if (!news) {
          let timer: NodeJS.Timeout | undefined;
          await new Promise<void>(
            (resolve) => (timer = setTimeout((rouse = resolve), Math.min(POLL_MS, deadline - Date.now()))),
          );
          clearTimeout(timer);
        }
        const told = news?.value;
        news = undefined;
        // While the database is down the caller keeps what it has, such as the handle of a write that is under way.
        value =
          told ?? (await read().catch((error: unknown) => (outageOf(error) ? value : Promise.reject(error))));
      }
      return value;
    } finally {
      this.#wakes.off(`wake:${topic}`, listener);
    }
  }

  #notify(topic: string, value?: unknown): boolean {
    this.#recent.set(topic, true);
    return this.#wakes.emit(`wake:${topic}`, value);
  }
}
