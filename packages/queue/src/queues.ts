import type { AuditEvent, InvocationJob, Report, Secret } from '@tokenward/contracts';
import { openMessage, signMessage } from '@tokenward/signing';
import type { Consumer, Count, Handled, QueueBackend, QueueLink, QueueName } from './backend.js';
import { Batches } from './batches.js';

/**
 * The three queues between the Controller and Team, and the wake-ups and counters that ride on the same backend.
 * Reports and audit events are signed with the secret that the two share, and dropped if they are not.
 */
export class Queues {
  readonly #link: QueueLink;
  readonly #consumers: Consumer[] = [];
  readonly #audits = new Batches((batch: AuditEvent[][]) =>
    this.#link.add('audit', signMessage('audit', batch.flat(), this.secret)),
  );

  constructor(
    backend: QueueBackend,
    private readonly secret: Secret,
    private readonly onError: (error: Error) => void,
  ) {
    this.#link = backend(onError);
  }

  /** Whether queued jobs outlast this process. */
  get durable(): boolean {
    return this.#link.durable;
  }

  sendInvocation(job: InvocationJob): Promise<void> {
    return this.#link.add('invocations', job);
  }

  sendReport(report: Report): Promise<void> {
    return this.#link.add('results', signMessage('results', report, this.secret));
  }

  sendAudit(events: AuditEvent[]): Promise<void> {
    return this.#audits.add(events);
  }

  /** A job is as it was found on the queue: only its grant vouches for it. */
  onInvocation(handle: (job: unknown) => Promise<Handled>): Promise<void> {
    return this.#consume('invocations', handle);
  }

  /** A report is delivered again until `handle` succeeds, and so are audit events. */
  onReport(handle: (report: Report) => Promise<void>): Promise<void> {
    return this.#consume('results', async (message) => {
      const report = this.#open<Report>('results', message);
      if (report) await handle(report);
      return undefined;
    });
  }

  onAudit(handle: (events: AuditEvent[]) => Promise<void>): void {
    this.#consumers.push(
      this.#link.consumeAudit((batch) =>
        handle(batch.flatMap((message) => this.#open<AuditEvent[]>('audit', message) ?? [])),
      ),
    );
  }

  /** Jobs waiting or in hand. */
  depth(name: QueueName): Promise<number> {
    return this.#link.depth(name);
  }

  hasTeam(): Promise<boolean> {
    return this.#link.hasConsumer('invocations');
  }

  /** Best effort, as waiters also look for themselves. */
  wake(topic: string): void {
    this.#link.broadcast(topic).catch(this.onError);
  }

  onWake(listener: (topic: string) => void): Promise<void> {
    return this.#link.listen(listener);
  }

  /** Adds one to a count that lapses a minute after its first use. Given its `limit`, most need no round trip. */
  count(key: string, limit?: number): Promise<Count> {
    return this.#link.count(key, limit);
  }

  /** A number that only rises, kept outside the database. It is `undefined` if it was lost. */
  watermark(): Promise<number | undefined> {
    return this.#link.watermark();
  }

  raiseWatermark(to: number): Promise<void> {
    return this.#link.raiseWatermark(to);
  }

  /** Takes no more jobs and waits for those in hand. */
  async drain(): Promise<void> {
    await Promise.all(this.#consumers.splice(0).map((consumer) => consumer.close()));
  }

  async close(): Promise<void> {
    await this.drain();
    await this.#link.close();
  }

  #open<Value>(name: QueueName, message: unknown): Value | undefined {
    const value = openMessage(name, message, this.secret);
    if (value === undefined) this.onError(new Error(`Dropped a forged message on the ${name} queue.`));
    return value as Value | undefined;
  }

  async #consume(
    name: 'invocations' | 'results',
    handle: (data: unknown) => Promise<Handled>,
  ): Promise<void> {
    const logged = (data: unknown): Promise<Handled> =>
      handle(data).catch((error: Error) => {
        this.onError(error);
        throw error;
      });
    this.#consumers.push(await this.#link.consume(name, logged));
  }
}
