import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Queues } from '@tokenward/queue';
import { Log } from '@tokenward/service';

/** Runs the background jobs. At shutdown it waits for them, and for the queue messages in hand. */
@Injectable()
export class Scheduler implements OnModuleDestroy {
  readonly #stopping = new AbortController();
  readonly #loops: Promise<void>[] = [];

  constructor(
    private readonly log: Log,
    private readonly queues: Queues,
  ) {
    // Every sleeping job listens to this signal, and Node would take more than ten listeners for a leak.
    setMaxListeners(0, this.#stopping.signal);
  }

  /** Runs the job now, and again `ms` after each run has ended. */
  every(ms: number, job: (stopping: AbortSignal) => Promise<unknown>): void {
    const { signal } = this.#stopping;
    const loop = async (): Promise<void> => {
      while (!signal.aborted) {
        await job(signal).catch((err: Error) => this.log.error({ err }, 'A background job failed.'));
        await sleep(ms, undefined, { signal }).catch(() => undefined);
      }
    };
    this.#loops.push(loop());
  }

  /** Tells every job to stop, for one that must wait for its own work at shutdown. */
  stop(): void {
    this.#stopping.abort();
  }

  async onModuleDestroy(): Promise<void> {
    this.stop();
    await Promise.all([...this.#loops, this.queues.drain()]);
  }
}
