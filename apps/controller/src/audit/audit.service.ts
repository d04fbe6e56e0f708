import { Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import type { AuditEvent as Row } from '@tokenward/database';
import { type Page, page } from '../platform/http/paging.js';
import { Scheduler } from '../platform/scheduler.service.js';
import { Settings } from '../platform/settings.js';
import { AuditRepository, type Follower } from './audit.repository.js';
import type { AuditEntry, AuditQuery, Hour, Verification } from './audit.schema.js';
import { EMPTY, extend, type Head, linkAll, macOf, sealOf } from './chain.js';

const APPEND_MS = 500;
const HOUR_MS = 3_600_000;
const FIRST_EVENTS = ['workspace.created', 'installation.created'];

/** Appends the outbox's events to their chains, and reads the chains. Nothing else writes to them. */
@Injectable()
export class AuditLog implements OnModuleInit, OnApplicationBootstrap {
  #follower: Follower | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly scheduler: Scheduler,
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

  async list(chain: string, query: AuditQuery): Promise<Page<AuditEntry>> {
    await this.#append();
    const read = async (take: number) => (await this.events.list(chain, query, take)).map(entryOf);
    return page(query.limit, read, ({ sequence }) => String(sequence));
  }

  async *entries(chain: string): AsyncGenerator<AuditEntry> {
    await this.#append();
    for await (const row of this.events.read(chain)) yield entryOf(row);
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
    for await (const row of this.events.read(chain, last ?? 0)) {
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
    const rows = await this.events.hours(workspace, new Date(first * HOUR_MS));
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
    while (
      await this.events.moveFromOutbox(
        (events, heads) => linkAll(this.settings.auditKey, events, heads),
        this.#follower,
      )
    );
  }
}

function entryOf({
  id,
  sequence,
  type,
  at,
  operation_id,
  workspace_id: workspace,
  details,
  hash,
}: Row): AuditEntry {
  const identity = { id, sequence: Number(sequence), type, at: at.toISOString() };
  return { ...identity, operation_id, workspace, details: JSON.parse(details), hash };
}
