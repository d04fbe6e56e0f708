import { EventEmitter } from 'node:events';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import {
  type Consumer,
  type Handled,
  laterMs,
  type QueueBackend,
  type QueueLink,
  type QueueName,
  RATE_WINDOW_SECONDS,
} from './backend.js';

class InProcessQueue {
  readonly waiting: unknown[] = [];
  readonly inHand = new Set<Promise<Handled>>();
  handle: ((data: unknown) => Promise<Handled>) | undefined;

  async deliver(data: unknown): Promise<void> {
    if (!this.handle) return void this.waiting.push(data);
    const handling = this.handle(data);
    this.inHand.add(handling);
    const handled = await handling.finally(() => this.inHand.delete(handling));
    if (handled === 'later') setTimeout(() => this.start(data), laterMs()).unref();
  }

  /** Nobody waits for the job. Its handler has logged any failure, and the sweeper takes over. */
  start(data: unknown): void {
    this.deliver(data).catch(() => undefined);
  }

  consume(handle: (data: unknown) => Promise<Handled>): Consumer {
    this.handle = handle;
    for (const data of this.waiting.splice(0)) this.start(data);
    return {
      close: async () => {
        this.handle = undefined;
        await Promise.allSettled(this.inHand);
      },
    };
  }
}

/**
 * For apps that share one process. It stores nothing: whoever sends a report or an audit event waits until the
 * Controller has committed it, and the Controller queues unfinished operations again when it starts.
 */
export function inProcessBackend(): QueueBackend {
  const queues: Record<QueueName, InProcessQueue> = {
    invocations: new InProcessQueue(),
    results: new InProcessQueue(),
    audit: new InProcessQueue(),
  };
  const wakes = new EventEmitter();
  const limiter = new RateLimiterMemory({ points: 1, duration: RATE_WINDOW_SECONDS });
  const link: QueueLink = {
    durable: false,
    count: (key) => limiter.penalty(key),
    add: async (name, data) =>
      name === 'invocations' ? queues[name].start(data) : queues[name].deliver(data),
    consume: async (name, handle) => queues[name].consume(handle),
    consumeAudit: (handle) => queues.audit.consume(async (data) => void (await handle([data]))),
    hasConsumer: async (name) => queues[name].handle !== undefined,
    depth: async (name) => queues[name].waiting.length + queues[name].inHand.size,
    // The embedded database notices for itself that it is a copy.
    watermark: async () => 0,
    raiseWatermark: async () => undefined,
    broadcast: async (topic) => void wakes.emit('wake', topic),
    listen: async (listener) => void wakes.on('wake', listener),
    close: async () => undefined,
  };
  return () => link;
}
