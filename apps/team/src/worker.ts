import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import type { EndReport, InvocationJob, Report } from '@tokenward/contracts';
import { type Handled, Queues } from '@tokenward/queue';
import { Sandbox } from '@tokenward/sandbox';
import { sha256 } from '@tokenward/schemas';
import { aboutOperation, inTrace, Log, retry } from '@tokenward/service';
import { AttemptSlots } from './attempt-slots.js';
import { Attempts } from './attempts.js';
import { Catalogs } from './catalogs.js';
import { InternalApis } from './internal-apis.js';
import { Packages } from './packages.js';
import { Settings } from './settings.js';
import { Slots } from './slots.js';

/** A compiler keeps a core busy for seconds, so uploads have few slots, and none of the attempts'. */
const COMPILERS = 2;
/** After this, a report is also queued, for a Controller that is not stuck. It does no harm to get one twice. */
const HAND_MS = 2_000;
/** How a queued report is still offered, for an hour. Nothing is accepted during an outage, so few are kept. */
const OFFERS = { count: 720, everyMs: 5_000 };

const isBulky = ({ replay, outcome }: EndReport): boolean => replay !== undefined || 'files' in outcome;

/** Takes jobs from the invocations queue, and does only what a job's grant vouches for. */
@Injectable()
export class Worker implements OnModuleInit, OnModuleDestroy {
  readonly #slots: { attempt: AttemptSlots; derive: Slots };

  constructor(
    private readonly settings: Settings,
    private readonly log: Log,
    private readonly queues: Queues,
    private readonly apis: InternalApis,
    private readonly sandbox: Sandbox,
    private readonly catalogs: Catalogs,
    private readonly packages: Packages,
    private readonly attempts: Attempts,
  ) {
    this.#slots = { attempt: new AttemptSlots(settings.concurrency), derive: new Slots(COMPILERS) };
  }

  onModuleInit(): Promise<void> {
    return this.queues.onInvocation((job) => this.perform(job ?? {}));
  }

  async onModuleDestroy(): Promise<void> {
    for (const slots of Object.values(this.#slots)) slots.close();
    this.attempts.pausePlans();
    await this.queues.close();
    await Promise.all([
      this.sandbox.close(),
      this.attempts.close(),
      this.apis.controller.close(),
      this.apis.broker.close(),
    ]);
  }

  private async perform({
    grant: token,
    invocation,
    traceparent,
  }: Partial<Record<keyof InvocationJob, unknown>>): Promise<Handled> {
    if (typeof token !== 'string') return this.drop();
    const grant = this.settings.grantKey.verify(token);
    if (grant?.purpose === 'runtime') {
      const python = await this.sandbox.status('python');
      return this.report({ purpose: 'runtime', python: (python.available && python.target) || null });
    }
    if (grant?.purpose === 'derive') {
      await this.catalogs.of(grant);
      return this.report(await this.#slots.derive.run(grant, () => this.packages.derive(grant, token)));
    }
    if (!grant || typeof invocation !== 'string' || sha256(invocation) !== grant.invocation_digest)
      return this.drop();
    return this.#slots.attempt
      .run(grant, (slot) => this.attempts.run(grant, token, JSON.parse(invocation), traceparent, slot))
      .then((report) => (report ? this.end(report) : 'later'))
      .catch(aboutOperation(grant.operation_id));
  }

  private async report(report: Report | undefined): Promise<Handled> {
    if (!report) return 'later';
    await retry(() => this.queues.sendReport(report));
    return undefined;
  }

  /**
   * Straight to the Controller, which is quicker, and leaves Redis no only copy of an audit event. The queue keeps a report
   * while the Controller or its database is down.
   */
  private async end(report: EndReport): Promise<Handled> {
    if (isBulky(report)) return this.endBulky(report);
    if (!this.queues.durable) return this.report(report);
    return this.hand(report, HAND_MS).then(
      () => undefined,
      () => this.queue(report),
    );
  }

  private queue(report: EndReport): Promise<Handled> {
    if (this.queues.durable) void this.keepOffering(report);
    return this.report(report);
  }

  /** Redis may be flushed before a Controller is back, and with it the only other copy of a read's audit event. */
  private async keepOffering(report: EndReport): Promise<void> {
    for (let offers = 0; offers < OFFERS.count; offers++) {
      await sleep(OFFERS.everyMs, undefined, { ref: false });
      if (await this.hand(report).catch(() => false)) return;
    }
  }

  private hand(report: EndReport, timeoutMs?: number): Promise<unknown> {
    return inTrace(report.traceparent, () =>
      this.apis.controller.post('/team/report', { report }, timeoutMs),
    );
  }

  /**
   * A record or a file is too large for the queue. If the Controller cannot take it, the attempt counts as lost, and the
   * next goes on from the earlier record.
   */
  private async endBulky(report: EndReport): Promise<Handled> {
    try {
      await retry(() => this.hand(report));
      return undefined;
    } catch (err) {
      this.log.warn(
        { err, operation_id: report.operation_id },
        'A record could not be handed to the Controller.',
      );
      const error = { code: 'attempt_lost', message: "The attempt's record could not be stored." } as const;
      return this.queue({ ...report, replay: undefined, outcome: { type: 'failure', error } });
    }
  }

  private drop(): undefined {
    this.log.warn('Dropped a job whose grant is forged, has expired or is for another invocation.');
  }
}
