import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { type Job, Worker, type WorkerOptions } from 'bullmq';
import type { Redis } from 'ioredis';

/** Any job added later sets the marker again, so no wake-up is lost. */
const UNMARK_IF_EMPTY =
  "if redis.call('EXISTS', KEYS[1], KEYS[2], KEYS[3]) > 0 then return 0 end redis.call('DEL', KEYS[4]) return 1";

/**
 * BullMQ's worker with fewer round trips. Having taken a queue's last job, the original looks again, is woken by the
 * marker that it set itself, and looks a third time. This one learns with the job that it was the last.
 */
export class RedisWorker extends Worker {
  readonly #redis: Redis;
  readonly #lingerMs: number;
  #idle = false;

  constructor(
    name: string,
    handle: (job: Job) => Promise<void>,
    { lingerMs = 0, ...options }: WorkerOptions & { connection: Redis; lingerMs?: number },
  ) {
    super(name, handle, options);
    this.#redis = options.connection;
    this.#lingerMs = lingerMs;
  }

  protected override async moveToActive(token: string, name?: string): Promise<Job> {
    if (this.#idle && this.#lingerMs > 0) await sleep(this.#lingerMs);
    const [job, empty] = await Promise.all([super.moveToActive(token, name), this.#unmarkIfEmpty()]);
    this.#idle = empty;
    // As if a fetch had found nothing, which makes the worker block.
    if (empty) await this.nextJobFromJobData();
    return job;
  }

  /** Follows the fetch on the same connection, without waiting for its reply. */
  async #unmarkIfEmpty(): Promise<boolean> {
    await setImmediate();
    const keys = ['wait', 'prioritized', 'delayed', 'marker'].map(this.toKey);
    return (await this.#redis.eval(UNMARK_IF_EMPTY, keys.length, ...keys).catch(() => 0)) === 1;
  }
}
