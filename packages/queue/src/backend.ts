export type QueueName = 'invocations' | 'results' | 'audit';

/** A handler gives `later` for a job that it has no room for, and gets it again in a few seconds. */
export type Handled = 'later' | undefined;

export const RATE_WINDOW_SECONDS = 60;

export interface Count {
  consumedPoints: number;
  msBeforeNext: number;
}

/** One app's link to Redis, or to the other apps in its process. */
export interface QueueLink {
  /** Whether queued jobs outlast this process. */
  readonly durable: boolean;
  count(key: string, limit?: number): Promise<Count>;
  add(queue: QueueName, data: unknown): Promise<void>;
  consume(queue: 'invocations' | 'results', handle: (data: unknown) => Promise<Handled>): Promise<Consumer>;
  consumeAudit(handle: (batch: unknown[]) => Promise<void>): Consumer;
  hasConsumer(queue: QueueName): Promise<boolean>;
  /** Jobs waiting or in hand. */
  depth(queue: QueueName): Promise<number>;
  /** A number that only rises, kept outside the database. It is `undefined` if it was lost. */
  watermark(): Promise<number | undefined>;
  raiseWatermark(to: number): Promise<void>;
  /** Reaches every listener, at most once: a waiter must also look for itself now and then. */
  broadcast(topic: string): Promise<void>;
  listen(listener: (topic: string) => void): Promise<void>;
  close(): Promise<void>;
}

export interface Consumer {
  /** Waits for the jobs in hand. */
  close(): Promise<void>;
}

export type QueueBackend = (onError: (error: Error) => void) => QueueLink;

/** Spread out, so that jobs that were put off together do not come back together. */
export const laterMs = (): number => 2_000 + Math.random() * 2_000;
