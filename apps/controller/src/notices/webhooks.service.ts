import { createHmac, hkdfSync, randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { auditEvent, by, type HeaderPairs, Secret } from '@tokenward/contracts';
import { Database, type Delivery, type Webhook as Row } from '@tokenward/database';
import { EgressError, GuardedClient } from '@tokenward/egress';
import { hostOfUrl } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { Vault } from '@tokenward/signing';
import { AuditLog, pastTheEnd } from '../audit/audit.service.js';
import { holdRole } from '../identity/hold-role.js';
import type { PersonCaller } from '../platform/http/caller.js';
import { Settings } from '../platform/settings.js';
import { DeliveriesRepository } from './deliveries.repository.js';
import { type Notice, type Sending, slackText } from './notice.js';
import type { CreatedWebhook, Health, NewWebhook, Webhook } from './notices.schema.js';

const MOST_WEBHOOKS = 20;
const TIMEOUT_MS = 15_000;

/** A workspace's webhooks. They are called through the same guards as a provider. */
@Injectable()
export class Webhooks {
  readonly #client: GuardedClient;
  readonly #vault: Vault;

  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly deliveries: DeliveriesRepository,
  ) {
    this.#client = new GuardedClient({ proxy: settings.proxy, privateHosts: settings.catalog.privateHosts });
    this.#vault = new Vault(this.#keyFor('webhook addresses'));
  }

  async create(person: PersonCaller, hook: NewWebhook): Promise<CreatedWebhook> {
    const { url, events, format = 'plain' } = hook;
    const [id, workspace_id, host] = [
      randomUUID(),
      person.workspace,
      hostOfUrl(url, this.settings.catalog.privateHosts),
    ];
    if (!host || url.includes('#'))
      throw new Problem(
        'invalid_request',
        'url must be https on a public host name in lowercase, with no user, port or fragment, or on one of TOKENWARD_PRIVATE_HOSTS.',
        { pointer: '/url' },
      );
    const cursor = await this.#firstCursor(workspace_id, hook);
    const sealed_url = this.#vault.seal(['webhooks', workspace_id, id], new Secret(url));
    const row = await this.db.change(async (tx, audit) => {
      await holdRole(tx, person, 'owner');
      if ((await tx.webhook.count({ where: { workspace_id } })) >= MOST_WEBHOOKS)
        throw new Problem(
          'invalid_request',
          `A workspace has at most ${MOST_WEBHOOKS} webhooks. Delete one first.`,
        );
      audit(auditEvent(workspace_id, 'webhook.created', { ...by(person), webhook: id, host, events }));
      return tx.webhook.create({ data: { id, workspace_id, sealed_url, events, format, cursor } });
    });
    const secret = `whsec_${this.#signingKey(id).toString('base64')}`;
    return { ...this.#view(row, { delivered_at: null, last_failure: null }), secret };
  }

  async list(workspace_id: string): Promise<Webhook[]> {
    const healthOf = await this.deliveries.healthIn(workspace_id);
    return (await this.db.webhook.findMany({ where: { workspace_id } })).map((row) =>
      this.#view(row, healthOf(row.id)),
    );
  }

  delete(person: PersonCaller, id: string): Promise<void> {
    const { workspace: workspace_id } = person;
    return this.db.change(async (tx, audit) => {
      const { count } = await tx.webhook.deleteMany({ where: { workspace_id, id } });
      if (count === 0) throw new Problem('not_found', 'There is no such webhook.');
      await tx.delivery.deleteMany({ where: { target: id } });
      await tx.deliveryStatus.deleteMany({ where: { workspace_id, channel: id } });
      audit(auditEvent(workspace_id, 'webhook.deleted', { ...by(person), webhook: id }));
    });
  }

  async send({ target: id }: Pick<Delivery, 'target'>, notice: Notice): Promise<Sending> {
    const row = await this.db.webhook.findUnique({ where: { id } });
    if (!row) return 'unwanted';
    const { type, timestamp, data } = notice;
    const body = JSON.stringify(
      row.format === 'slack' ? { text: slackText(notice) } : { type, timestamp, data },
    );
    const seconds = String(Math.floor(Date.now() / 1000));
    const signature = createHmac('sha256', this.#signingKey(id))
      .update(`${notice.id}.${seconds}.${body}`)
      .digest('base64');
    const headers: HeaderPairs = [
      ['content-type', 'application/json'],
      ['webhook-id', notice.id],
      ['webhook-timestamp', seconds],
      ['webhook-signature', `v1,${signature}`],
    ];
    try {
      const { status } = await this.#client.send(
        { method: 'POST', url: this.#urlOf(row), headers, body: Buffer.from(body) },
        TIMEOUT_MS,
      );
      return status < 300 ? 'sent' : { failure: `It answered ${status}.` };
    } catch (error) {
      if (!(error instanceof EgressError)) throw error;
      return { failure: error.message };
    }
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  async #firstCursor(workspace: string, { events, cursor }: NewWebhook): Promise<number | null> {
    if (!events.includes('audit')) {
      if (cursor === undefined) return null;
      throw new Problem('invalid_request', 'cursor needs audit among the events.', { pointer: '/cursor' });
    }
    const last = await this.audit.last(workspace);
    if (Number(cursor) > last) throw pastTheEnd(last);
    return Number(cursor ?? last);
  }

  #view(row: Row, health: Health): Webhook {
    const { id, events, format, created_at } = row as Row & Pick<Webhook, 'events' | 'format'>;
    const { origin, href } = this.#urlOf(row);
    return {
      id,
      url: format === 'slack' ? `${origin}/…` : href,
      events,
      format,
      cursor: row.cursor?.toString() ?? null,
      ...health,
      created_at: created_at.toISOString(),
    };
  }

  #urlOf({ workspace_id, id, sealed_url }: Row): URL {
    return new URL(this.#vault.open(['webhooks', workspace_id, id], sealed_url).reveal());
  }

  #signingKey(id: string): Buffer {
    return this.#keyFor(`signatures of webhook ${id}`);
  }

  /** Derived, so that a copy of the database can neither call a webhook nor sign for one. */
  #keyFor(purpose: string): Buffer {
    return Buffer.from(hkdfSync('sha256', this.settings.auditKey.reveal(), '', purpose, 32));
  }
}
