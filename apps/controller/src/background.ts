import { setTimeout as sleep } from 'node:timers/promises';
import {
  Injectable,
  type OnApplicationShutdown,
  type OnModuleDestroy,
  type OnModuleInit,
} from '@nestjs/common';
import type { Report } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import { aboutOperation, Log } from '@tokenward/service';
import { Admission } from './assistants/admission.js';
import { AuditLog } from './audit/audit-log.js';
import { Broker } from './integrations/broker.js';
import { Journal } from './operations/journal.js';
import { Outcomes } from './operations/outcomes.js';
import { Sweeper } from './operations/sweeper.js';
import { Settings } from './settings.js';
import { Retention } from './upkeep/retention.js';

const SWEEP_MS = 1_000;
const TIDY_MS = 600_000;
/** Beside other Controllers and a busy Team, the queues may never be empty. */
const CATCH_UP = { ms: 3_000, pollMs: 25 };

/** What the Controller does without being asked, and the order in which it stops. */
@Injectable()
export class Background implements OnModuleInit, OnModuleDestroy, OnApplicationShutdown {
  readonly #stopping = new AbortController();
  #chores: Promise<void>[] = [];

  constructor(
    private readonly settings: Settings,
    private readonly log: Log,
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly broker: Broker,
    private readonly audit: AuditLog,
    private readonly admission: Admission,
    private readonly journal: Journal,
    private readonly outcomes: Outcomes,
    private readonly sweeper: Sweeper,
    private readonly retention: Retention,
  ) {}

  async onModuleInit(): Promise<void> {
    const { teamSecret, brokerSecret } = this.settings;
    await this.queues.on('results', [teamSecret], (report) => this.#receive(report));
    await this.queues.on('audit', [teamSecret, brokerSecret], (events) => this.audit.appendLazily(events));
    this.#chores = [
      this.#repeat(SWEEP_MS, () => this.sweeper.sweep()),
      this.#repeat(TIDY_MS, () => this.retention.tidy(this.#stopping.signal)),
    ];
  }

  /** Before stopping: journals what a Team that has just stopped left in the queues. What remains keeps until the next start. */
  async catchUp(): Promise<void> {
    const deadline = Date.now() + CATCH_UP.ms;
    try {
      while (
        Date.now() < deadline &&
        (await this.queues.depth('results')) + (await this.queues.depth('audit')) > 0
      )
        await sleep(CATCH_UP.pollMs);
    } catch (err) {
      this.log.warn({ err }, 'The queues could not be read before stopping.');
    }
  }

  async onModuleDestroy(): Promise<void> {
    this.#stopping.abort();
    await Promise.all([...this.#chores, this.queues.drain()]);
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.queues.close(), this.broker.close(), this.db.$disconnect()]);
  }

  async #receive(report: Report): Promise<void> {
    switch (report.purpose) {
      case 'derive':
        return this.admission.receive(report);
      case 'start':
        return this.journal
          .start(report.operation_id, report.attempt)
          .catch(aboutOperation(report.operation_id));
      case 'attempt':
        return this.outcomes.receive(report).catch(aboutOperation(report.operation_id));
    }
  }

  async #repeat(ms: number, chore: () => Promise<void>): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      await chore().catch((err: Error) => this.log.error({ err }, 'A background chore failed.'));
      await sleep(ms, undefined, { signal }).catch(() => undefined);
    }
  }
}
