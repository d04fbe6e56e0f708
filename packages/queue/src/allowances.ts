import { LRUCache } from 'lru-cache';
import type { Count } from './backend.js';

/** A process takes this share of what a limit has left at a time. */
const SHARE = 1 / 50;

/**
 * Counts against limits that several processes share, and takes points from the shared count a few at a time. So no
 * limit is ever passed, and one is met early only by the points that another process has left unused.
 */
export class Allowances {
  /** By key: the last number that was handed out, and the last that was taken. Each lapses with the shared count. */
  readonly #taken = new LRUCache<string, { used: number; last: number }>({ max: 10_000 });
  readonly #taking = new Map<string, Promise<void>>();

  constructor(private readonly take: (key: string, points: number) => Promise<Count>) {}

  async count(key: string, limit: number): Promise<Count> {
    for (;;) {
      const held = this.#taken.get(key);
      if (held && (held.used < held.last || held.last >= limit))
        return { consumedPoints: ++held.used, msBeforeNext: this.#taken.getRemainingTTL(key) };
      const points = Math.max(1, held ? Math.floor((limit - held.last) * SHARE) : 0);
      await (this.#taking.get(key) ?? this.#takeMore(key, points));
    }
  }

  #takeMore(key: string, points: number): Promise<void> {
    const taking = this.take(key, points)
      .then(({ consumedPoints: last, msBeforeNext }) => {
        this.#taken.set(key, { used: last - points, last }, { ttl: Math.max(1, msBeforeNext) });
      })
      .finally(() => this.#taking.delete(key));
    this.#taking.set(key, taking);
    return taking;
  }
}
