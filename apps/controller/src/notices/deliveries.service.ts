import {
  Injectable,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
  type OnModuleInit,
} from '@nestjs/common';
import type { Prisma, Transaction } from '@tokenward/database';
import { Log } from '@tokenward/service';
import { AuditLog } from '../audit/audit.service.js';
import type { Link } from '../audit/chain.js';
import { Scheduler } from '../platform/scheduler.service.js';
import { Settings } from '../platform/settings.js';
import { DeliveriesRepository } from './deliveries.repository.js';
import { Feeds } from './feeds.service.js';
import { MAIL, Mailer } from './mailer.service.js';
import { type Notice, noticesOf } from './notice.js';
import { recipientsOf } from './recipients.js';
import { Webhooks } from './webhooks.service.js';

const LOOK_MS = 500;
const LEASE_MS = 60_000;
/** The pauses before each further try. */
const BACKOFF_SECONDS = [2, 10, 30, 120, 600, 3_600, 14_400, 43_200];
/** A receiver that is slower than its notices come would otherwise fill the table. */
const KEPT_MS = 3 * 86_400_000;
const TIDY_MS = 3_600_000;

/** Makes notices of audit events as they leave the outbox, and sends each at least once. A slow target holds up no other. */
@Injectable()
export class Deliveries implements OnModuleInit, OnApplicationBootstrap, OnModuleDestroy {
  readonly #serving = new Map<string, Promise<unknown>>();

  constructor(
    private readonly settings: Settings,
    private readonly log: Log,
    private readonly scheduler: Scheduler,
    private readonly audit: AuditLog,
    private readonly deliveries: DeliveriesRepository,
    private readonly feeds: Feeds,
    private readonly webhooks: Webhooks,
    private readonly mailer: Mailer,
  ) {}

  onModuleInit(): void {
    this.audit.follow((tx, events) => this.#queue(tx, events));
  }

  onApplicationBootstrap(): void {
    this.scheduler.every(TIDY_MS, () =>
      this.deliveries.drop({ created_at: { lt: new Date(Date.now() - KEPT_MS) } }),
    );
    this.scheduler.every(LOOK_MS, async (stopping) => {
      for (const target of await this.deliveries.dueTargets())
        this.#begin(target, () => this.#serve(target, stopping));
      for (const id of await this.feeds.behind())
        this.#begin(`feed ${id}`, () => this.feeds.serve(id, stopping));
    });
  }

  async onModuleDestroy(): Promise<void> {
    this.scheduler.stop();
    await Promise.all(this.#serving.values());
    await this.webhooks.close();
  }

  #begin(name: string, serve: () => Promise<void>): void {
    if (this.#serving.has(name)) return;
    const serving = serve().catch((err: Error) => this.log.error({ err }, 'Notices could not be sent.'));
    this.#serving.set(
      name,
      serving.finally(() => this.#serving.delete(name)),
    );
  }

  async #queue(tx: Transaction, events: Link[]): Promise<void> {
    const workspace_id = { in: [...new Set(events.map((event) => event.workspace_id))] };
    const hooks = await tx.webhook.findMany({ where: { workspace_id } });
    const data: Prisma.DeliveryCreateManyInput[] = [];
    for (const event of events) {
      const theirs = hooks.filter((hook) => hook.workspace_id === event.workspace_id);
      const mailed =
        this.settings.mail && event.type === 'operation.waiting' ? await recipientsOf(tx, event) : [];
      if (theirs.length + mailed.length === 0) continue;
      for (const notice of noticesOf(event, this.settings.publicUrl)) {
        const targets = [
          ...theirs.flatMap(({ id, events }) => (events.includes(notice.type) ? id : [])),
          ...mailed,
        ];
        for (const target of targets)
          data.push({
            workspace_id: event.workspace_id,
            target,
            notice: JSON.stringify(notice),
            due_at: new Date(),
          });
      }
    }
    if (data.length > 0) await tx.delivery.createMany({ data });
  }

  async #serve(target: string, stopping: AbortSignal): Promise<void> {
    const [channel, sender] = target.includes('@') ? [MAIL, this.mailer] : [target, this.webhooks];
    while (!stopping.aborted) {
      const delivery = await this.deliveries.take(target, new Date(Date.now() + LEASE_MS));
      if (!delivery) return;
      const outcome = await sender.send(delivery, JSON.parse(delivery.notice) as Notice);
      if (outcome === 'unwanted') await this.deliveries.drop({ id: delivery.id });
      else if (outcome === 'sent') await this.deliveries.finish(delivery, channel);
      else {
        const seconds = BACKOFF_SECONDS[delivery.tries - 1];
        return this.deliveries.finish(
          delivery,
          channel,
          outcome.failure,
          seconds ? new Date(Date.now() + seconds * 1000) : undefined,
        );
      }
    }
  }
}
