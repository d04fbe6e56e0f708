import type { JobsOptions, WorkerOptions } from 'bullmq';

export interface Producer {
  add(name: string, data: unknown, options: JobsOptions): Promise<unknown>;
  getJobCountByTypes(...types: ('waiting' | 'prioritized' | 'delayed' | 'active')[]): Promise<number>;
}

export interface ConsumerOptions extends Omit<WorkerOptions, 'connection'> {
  /** How long an idle consumer may let jobs gather, so that it wakes once for many. */
  lingerMs?: number;
}

/** One app's link to Redis or to the embedded database. */
export interface QueueLink {
  producer(queue: string): Producer;
  consume(
    queue: string,
    options: ConsumerOptions,
    handle: (data: unknown) => Promise<void>,
  ): Promise<Closable>;
  hasConsumer(queue: string): Promise<boolean>;
  /** Reaches every listener, at most once: a waiter must also look for itself now and then. */
  broadcast(topic: string): Promise<void>;
  listen(listener: (topic: string) => void): Promise<void>;
  /** Adds one to a counter that lapses `seconds` after its first use. */
  count(key: string, seconds: number): Promise<number>;
  close(): Promise<void>;
}

export interface Closable {
  /** Waits for the jobs in hand. */
  close(): Promise<void>;
}

export type QueueBackend = (onError: (error: Error) => void) => QueueLink;
