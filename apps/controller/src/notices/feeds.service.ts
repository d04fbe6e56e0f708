import { Injectable } from '@nestjs/common';
import { AuditLog } from '../audit/audit.service.js';
import { Settings } from '../platform/settings.js';
import { DeliveriesRepository } from './deliveries.repository.js';
import { FeedsRepository } from './feeds.repository.js';
import { auditNotice } from './notice.js';
import { Webhooks } from './webhooks.service.js';

const EVENTS_A_TURN = 100;
/** Twice the time that one delivery may take. Each renews it. */
const LEASE_MS = 30_000;
const BACKOFF_MS = { first: 2_000, longest: 300_000 };

const after = (ms: number): Date => new Date(Date.now() + ms);

/** Sends a workspace's audit events to a webhook from its cursor: in order, at least once, for as long as it takes. */
@Injectable()
export class Feeds {
  constructor(
    private readonly settings: Settings,
    private readonly audit: AuditLog,
    private readonly feeds: FeedsRepository,
    private readonly deliveries: DeliveriesRepository,
    private readonly webhooks: Webhooks,
  ) {}

  behind(): Promise<string[]> {
    return this.feeds.behind();
  }

  async serve(id: string, stopping: AbortSignal): Promise<void> {
    while (!stopping.aborted && (await this.#turn(id, stopping)));
  }

  /** Tells whether more may be left. */
  async #turn(id: string, stopping: AbortSignal): Promise<boolean> {
    let feed = await this.feeds.take(id, after(LEASE_MS));
    if (!feed) return false;
    const { workspace_id, cursor } = feed;
    const query = { cursor: String(cursor), limit: String(EVENTS_A_TURN) };
    const { items, next_cursor } = await this.audit.list({ chain: workspace_id }, query);
    let failure: string | undefined;
    for (const entry of items) {
      if (stopping.aborted) break;
      const outcome = await this.webhooks.send({ target: id }, auditNotice(entry, this.settings.publicUrl));
      if (outcome === 'unwanted') return false;
      if (outcome !== 'sent') {
        failure = outcome.failure;
        break;
      }
      const progress = { cursor: entry.sequence, failures: 0, due_at: after(LEASE_MS) };
      if (!(await this.feeds.save(feed, progress))) return false;
      feed = { ...feed, ...progress };
    }

    const backoff = Math.min(BACKOFF_MS.first * 2 ** feed.failures, BACKOFF_MS.longest);
    const next = failure ? { failures: feed.failures + 1, due_at: after(backoff) } : { due_at: null };
    if (!(await this.feeds.save(feed, next))) return false;
    if (feed.cursor > cursor) await this.deliveries.note(workspace_id, id);
    if (failure) await this.deliveries.note(workspace_id, id, failure);
    return !failure && next_cursor !== null;
  }
}
