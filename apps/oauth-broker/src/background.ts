import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationShutdown, type OnModuleDestroy } from '@nestjs/common';
import { Log } from '@tokenward/service';
import pRetry from 'p-retry';

/** Tries are about a second apart, so a shutdown waits for about half a minute. */
const MOST_TRIES_AT_SHUTDOWN = 30;

/** Work that outlives the request that began it. A shutdown waits for it, as it may hold the only copy of a token. */
@Injectable()
export class Background implements OnModuleDestroy, OnApplicationShutdown {
  readonly #running = new Set<Promise<unknown>>();
  readonly #stopping = new AbortController();

  constructor(private readonly log: Log) {}

  /** Gives the work's result, or nothing once `ms` have passed. The work goes on either way. */
  async within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
    const settled = new AbortController();
    this.#keep(work);
    try {
      return await Promise.race([work, sleep(ms, undefined, { signal: settled.signal })]);
    } finally {
      settled.abort();
    }
  }

  /** Runs the job every `ms`, until shutdown. */
  every(ms: number, job: (stopping: AbortSignal) => Promise<unknown>): void {
    const { signal } = this.#stopping;
    const loop = async (): Promise<void> => {
      while (await sleep(ms, true, { signal }).catch(() => false))
        await job(signal).catch((err: unknown) => this.log.error({ err }, 'A background job failed.'));
    };
    this.#keep(loop());
  }

  /** Repeats `save` for as long as it fails. It must allow for an earlier try that committed and then lost its reply. */
  untilSaved<T>(save: () => Promise<T>): Promise<T> {
    let triesAtShutdown = 0;
    return pRetry(save, {
      retries: Infinity,
      minTimeout: 100,
      maxTimeout: 1_000,
      onFailedAttempt: ({ error: err, attemptNumber }) => {
        if (attemptNumber === 1)
          this.log.error({ err }, 'New tokens are not saved yet. They stay in memory.');
        if (!this.#stopping.signal.aborted || ++triesAtShutdown < MOST_TRIES_AT_SHUTDOWN) return;
        this.log.error({ err }, 'New tokens are lost, as the broker must stop.');
        throw err;
      },
    });
  }

  /** Stops before the server waits for its requests, and some of those wait for this work. */
  onModuleDestroy(): void {
    this.#stopping.abort();
  }

  async onApplicationShutdown(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running);
  }

  #keep(work: Promise<unknown>): void {
    const kept: Promise<unknown> = work.catch(() => undefined).then(() => this.#running.delete(kept));
    this.#running.add(kept);
  }
}
