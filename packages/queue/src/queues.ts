import type { AuditEvent, InvocationJob, Report, Secret } from '@tokenward/contracts';
import { openMessage, signMessage } from '@tokenward/signing';
import type { Closable, ConsumerOptions, QueueBackend, QueueLink } from './backend.js';

/** The queues whose messages are signed with a secret that the sender shares with the Controller. */
interface SignedQueues {
  results: Report;
  audit: AuditEvent[];
}

const FORGET = { removeOnComplete: true, removeOnFail: true };
/** Results and audit events wait out a database outage of about a day. */
const PERSIST = { ...FORGET, attempts: 40_000, backoff: { type: 'fixed', delay: 2_000 } };
/** A job whose worker died is handed out again within about ten seconds. */
const LOCKS = { lockDuration: 6_000, stalledInterval: 2_000 };

/** A caller waits for a result, and nobody for an audit event. */
const LINGER_MS = { results: 0, audit: 250 };

/** The three queues between the apps, and the wake-ups and counters that ride on the same backend. */
export class Queues {
  readonly #link: QueueLink;
  readonly #consumers: Closable[] = [];

  constructor(
    backend: QueueBackend,
    private readonly onError: (error: Error) => void,
  ) {
    this.#link = backend(onError);
  }

  /** Lower `priority` runs first. */
  async sendInvocation(job: InvocationJob, priority: number): Promise<void> {
    await this.#link.producer('invocations').add('invocation', job, { ...FORGET, priority });
  }

  /** A job is as it was found on the queue: only its grant vouches for it. */
  async onInvocation(concurrency: number, handle: (job: unknown) => Promise<void>): Promise<void> {
    await this.#consume('invocations', { concurrency, maxStalledCount: 3 }, handle);
  }

  /** Jobs waiting or in hand. */
  depth(name: 'invocations' | keyof SignedQueues): Promise<number> {
    return this.#link.producer(name).getJobCountByTypes('waiting', 'prioritized', 'delayed', 'active');
  }

  hasTeam(): Promise<boolean> {
    return this.#link.hasConsumer('invocations');
  }

  async send<Name extends keyof SignedQueues>(
    name: Name,
    value: SignedQueues[Name],
    secret: Secret,
  ): Promise<void> {
    await this.#link.producer(name).add(name, signMessage(name, value, secret), PERSIST);
  }

  /** Drops what none of `secrets` signed. A message is delivered again until `handle` succeeds. */
  async on<Name extends keyof SignedQueues>(
    name: Name,
    secrets: readonly Secret[],
    handle: (value: SignedQueues[Name]) => Promise<void>,
  ): Promise<void> {
    const options = { concurrency: 256, maxStalledCount: PERSIST.attempts, lingerMs: LINGER_MS[name] };
    await this.#consume(name, options, async (message) => {
      const value = openMessage(name, message, secrets);
      if (value === undefined) this.onError(new Error(`Dropped a forged message on the ${name} queue.`));
      else await handle(value as SignedQueues[Name]);
    });
  }

  /** Best effort, as waiters also look for themselves. */
  wake(topic: string): void {
    this.#link.broadcast(topic).catch(this.onError);
  }

  onWake(listener: (topic: string) => void): Promise<void> {
    return this.#link.listen(listener);
  }

  count(key: string, seconds: number): Promise<number> {
    return this.#link.count(key, seconds);
  }

  /** Takes no more jobs and waits for those in hand. */
  async drain(): Promise<void> {
    await Promise.all(this.#consumers.splice(0).map((consumer) => consumer.close()));
  }

  async close(): Promise<void> {
    await this.drain();
    await this.#link.close();
  }

  async #consume(
    name: string,
    options: ConsumerOptions,
    handle: (data: unknown) => Promise<void>,
  ): Promise<void> {
    const consumer = await this.#link.consume(name, { ...LOCKS, ...options }, (data) =>
      handle(data).catch((error: Error) => {
        this.onError(error);
        // BullMQ stores the reason with the job, so it gets none.
        throw new Error('See the log.');
      }),
    );
    this.#consumers.push(consumer);
  }
}
