import { Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import type { JsonObject } from '@tokenward/contracts';
import type { AuditEvent as Row } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import { page } from '../platform/http/paging.js';
import { Scheduler } from '../platform/scheduler.service.js';
import { Settings } from '../platform/settings.js';
import { Waiters } from '../platform/waiters.service.js';
import { AuditRepository, type Follower } from './audit.repository.js';
import type { AuditEntry, AuditPage, AuditQuery, Hour, Verification } from './audit.schema.js';
import { EMPTY, extend, type Head, linkAll, macOf, sealOf } from './chain.js';
import { HOUR_MS } from './hours.js';
import { idsIn, namesFor } from './names.js';
import type { Reader } from './reader.js';

const APPEND_MS = 500;
const FIRST_EVENTS = ['workspace.created', 'installation.created'];

const topicOf = (chain: string): string => `audit ${chain}`;

/** Such a follower would otherwise miss the events up to its cursor, and never know. */
export const pastTheEnd = (last: number | string): Problem =>
  new Problem(
    'invalid_request',
    `cursor is past the log's last event, ${last}. It is another log's, or the database has been restored since.`,
    { pointer: '/cursor' },
  );

/** Appends the outbox's events to their chains, and reads the chains. Nothing else writes to them. */
@Injectable()
export class AuditLog implements OnModuleInit, OnApplicationBootstrap {
  #follower: Follower | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly scheduler: Scheduler,
    private readonly waiters: Waiters,
    private readonly events: AuditRepository,
  ) {}

  /** With the wrong key, every append would damage a sound chain. */
  async onModuleInit(): Promise<void> {
    const { auditKey } = this.settings;
    const { heads, firsts } = await this.events.samples();
    if (heads.length === 0 || heads.some(({ hash, seal }) => seal === sealOf(auditKey, hash))) return;
    if (firsts.some(({ hash, mac }) => mac === macOf(auditKey, EMPTY, hash))) return;
    throw new Error(
      'This database was written with other keys. Use the data folder or TOKENWARD_AUDIT_KEY that goes with it.',
    );
  }

  onApplicationBootstrap(): void {
    this.scheduler.every(APPEND_MS, () => this.#append());
  }

  follow(follower: Follower): void {
    this.#follower = follower;
  }

  /** The sequence number of a chain's last event. */
  async last(chain: string): Promise<number> {
    await this.#append();
    return (await this.events.end(chain)).last ?? 0;
  }

  async list(reader: Reader, query: AuditQuery): Promise<AuditPage> {
    // The end is fixed first, so that the cursor passes over no event that comes during the reading.
    const last = await this.last(reader.chain);
    if (query.order !== 'newest' && Number(query.cursor) > last) throw pastTheEnd(String(last));
    const read = (take: number) => this.events.list(reader, query, last, take);
    const { items, next_cursor } = await page(query.limit, read, ({ sequence }) => String(sequence));
    const cursor = (query.order !== 'newest' && next_cursor) || String(last);
    return { items: await this.#entriesOf(reader.chain, items), next_cursor, cursor };
  }

  /** Like `list`, but an empty page is held for up to `ms`, or until nobody is left to take it. */
  async wait(reader: Reader, query: AuditQuery, ms: number, isLeft: () => boolean): Promise<AuditPage> {
    let latest = await this.list(reader, query);
    const read = async () => (latest = await this.list(reader, { ...query, cursor: latest.cursor }));
    return this.waiters.until(
      topicOf(reader.chain),
      latest,
      ms,
      read,
      ({ items }) => items.length > 0 || isLeft(),
    );
  }

  async *entries(reader: Reader): AsyncGenerator<AuditEntry> {
    for await (const rows of this.events.read(reader, await this.last(reader.chain)))
      yield* await this.#entriesOf(reader.chain, rows);
  }

  /** Rebuilds the chain and compares every event, and then the head, with what is stored. */
  async verify(chain: string): Promise<Verification> {
    await this.#append();
    const { last, seal } = await this.events.end(chain);
    let head: Head = EMPTY;
    const verdict = (ok: boolean): Verification => ({
      ok,
      events: head.sequence,
      head: `${head.sequence}:${head.hash}`,
      broken_at: ok ? undefined : head.sequence + 1,
    });
    for await (const rows of this.events.read({ chain }, last ?? 0))
      for (const row of rows) {
        const link = extend(this.settings.auditKey, head, { ...row, at: row.at.toISOString() });
        // A chain that was wiped starts again with whatever happened next.
        const wiped = link.sequence === 1 && !FIRST_EVENTS.includes(row.type);
        if (wiped || Number(row.sequence) !== link.sequence || row.hash !== link.hash || row.mac !== link.mac)
          return verdict(false);
        head = link;
      }
    return verdict(head !== EMPTY && head.seal === seal);
  }

  /** The last 24 hours, the present one included. */
  async lastDay(workspace: string): Promise<Hour[]> {
    const first = Math.floor(Date.now() / HOUR_MS) - 23;
    const rows = await this.events.hours(workspace, first);
    return Array.from({ length: 24 }, (_, index) => {
      const {
        calls = 0,
        refusals = 0,
        latency_ms = null,
      } = rows.find((row) => row.hour === first + index) ?? {};
      return { at: new Date((first + index) * HOUR_MS).toISOString(), calls, refusals, latency_ms };
    });
  }

  /** Each reading begins with this, so that it shows every change that has committed. */
  async #append(): Promise<void> {
    for (let more = true; more;) {
      const moved = await this.events.moveFromOutbox(
        (events, heads) => linkAll(this.settings.auditKey, events, heads),
        this.#follower,
      );
      for (const chain of moved.chains) this.waiters.wakeAll(topicOf(chain));
      more = moved.more;
    }
  }

  async #entriesOf(workspace: string, rows: Row[]): Promise<AuditEntry[]> {
    if (rows.length === 0) return [];
    const events = rows.map((row) => ({ ...row, details: JSON.parse(row.details) as JsonObject }));
    const ids = idsIn(events.map(({ details }) => details));
    const operations = idsIn(
      events.map(({ operation_id, details }) => [operation_id, details.verified_by ?? null]),
    );
    const known = await this.events.names(workspace, [...new Set(ids)], [...new Set(operations)]);
    return events.map(({ id, sequence, type, at, operation_id, details, hash }) => ({
      ...{
        id,
        sequence: Number(sequence),
        type,
        at: at.toISOString(),
        operation_id,
        workspace,
        details,
        hash,
      },
      names: namesFor(operation_id, details, known),
    }));
  }
}
