import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import type { AuditEvent } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { canonicalJson } from '@tokenward/schemas';
import { LRUCache } from 'lru-cache';
import { Settings } from '../settings.js';
import { EMPTY, extend, type Head, type Link, macOf, sealOf } from './chain.js';

/** How long a batch waits for company, unless it is hurried. */
const LINGER_MS = 250;
const RETRY = { tries: 40, pauseMs: 250 };

interface Batch {
  events: Map<string, AuditEvent>;
  open: boolean;
  hurry(): void;
  written: Promise<void>;
}

/** Appends events to their workspace's chain. Those that arrive during one write share the next. */
@Injectable()
export class AuditLog implements OnModuleInit {
  readonly #latest = new Map<string, Batch>();
  // What this Controller last wrote. Both only save a reading: each write checks them against the database.
  readonly #heads = new LRUCache<string, Head>({ max: 1_000 });
  readonly #stored = new LRUCache<string, true>({ max: 10_000 });

  constructor(
    @Inject(Settings) private readonly settings: Pick<Settings, 'auditKey'>,
    private readonly db: Database,
  ) {}

  /** With the wrong key, every append would damage a sound chain. */
  async onModuleInit(): Promise<void> {
    const heads = await this.db.auditHead.findMany({ take: 20 });
    const firsts = await this.db.auditEvent.findMany({
      where: { workspace_id: heads[0]?.workspace_id ?? '', sequence: 1 },
    });
    const { auditKey } = this.settings;
    const known =
      heads.some(({ hash, seal }) => seal === sealOf(auditKey, hash)) ||
      firsts.some(({ hash, mac }) => mac === macOf(auditKey, EMPTY, hash));
    if (heads.length > 0 && !known) {
      throw new Error(
        'This database was written with other keys. Use the data folder or TOKENWARD_AUDIT_KEY that goes with it.',
      );
    }
  }

  /** Resolves once the events are stored. One that is there already is skipped. */
  async append(events: AuditEvent[]): Promise<void> {
    const written = this.appendLazily(events);
    for (const { workspace_id } of events) this.#latest.get(workspace_id)?.hurry();
    await written;
  }

  /** The same when no caller waits for it, so that the events of many calls can share one write. */
  async appendLazily(events: AuditEvent[]): Promise<void> {
    await Promise.all(
      events.map((event) => {
        const batch = this.#openBatch(event.workspace_id);
        if (!batch.events.has(event.id)) batch.events.set(event.id, event);
        return batch.written;
      }),
    );
  }

  /** Resolves once what this Controller has been given so far is stored. */
  async caughtUp(workspace: string): Promise<void> {
    const batch = this.#latest.get(workspace);
    batch?.hurry();
    await batch?.written;
  }

  #openBatch(workspace: string): Batch {
    const previous = this.#latest.get(workspace);
    if (previous?.open) return previous;
    let hurry = (): void => undefined;
    const due = new Promise<void>((resolve) => (hurry = resolve));
    const timer = setTimeout(hurry, LINGER_MS);
    const write = async (): Promise<void> => {
      await due;
      clearTimeout(timer);
      batch.open = false;
      try {
        await this.#store(workspace, batch.events);
      } finally {
        if (this.#latest.get(workspace) === batch) this.#latest.delete(workspace);
      }
    };
    const batch: Batch = {
      events: new Map(),
      open: true,
      hurry,
      written: (previous?.written ?? Promise.resolve()).then(write, write),
    };
    this.#latest.set(workspace, batch);
    return batch;
  }

  /** Rides out a restart of the database, as the queue's copy of the events could be lost meanwhile. */
  async #store(workspace: string, events: Batch['events']): Promise<void> {
    for (let tries = 1; ; tries++) {
      try {
        const head = this.#heads.get(workspace);
        if (head && (await this.#write(workspace, events, head))) return;
        while (!(await this.#write(workspace, events, await this.#read(workspace, events))));
        return;
      } catch (error) {
        if (tries === RETRY.tries) throw error;
        await sleep(RETRY.pauseMs);
      }
    }
  }

  /** The head as it is stored. Drops from `events` those that are stored too. */
  async #read(workspace: string, events: Batch['events']): Promise<Head> {
    const [stored] = await this.db.prepared<Head & { known: string[] }>`
      SELECT sequence::float8, hash, seal,
        ARRAY(SELECT wanted::text FROM unnest(${[...events.keys()]}::uuid[]) wanted,
              LATERAL (SELECT FROM audit_events WHERE id = wanted LIMIT 1) found) AS known
      FROM audit_heads WHERE workspace_id = ${workspace}`;
    for (const id of stored?.known ?? []) events.delete(id);
    return stored ?? EMPTY;
  }

  /** One statement, which does nothing and gives false if the head has moved on or an event is there already. */
  async #write(workspace: string, events: Batch['events'], from: Head): Promise<boolean> {
    const links: Link[] = [];
    let head = from;
    for (const { id, type, at, operation_id, details } of events.values()) {
      if (this.#stored.has(id)) continue;
      const next = extend(this.settings.auditKey, workspace, head, {
        id,
        type,
        at,
        operation_id,
        details: canonicalJson(details),
      });
      links.push(next.link);
      head = next.head;
    }
    if (links.length === 0) return true;

    const moved = await this.db.prepared`
      WITH moved AS (
        INSERT INTO audit_heads AS h SELECT ${workspace}, ${head.sequence}::bigint, ${head.hash}, ${head.seal}
        WHERE NOT EXISTS (SELECT FROM unnest(${links.map(({ id }) => id)}::uuid[]) wanted,
                          LATERAL (SELECT FROM audit_events WHERE id = wanted LIMIT 1) found)
        ON CONFLICT (workspace_id) DO UPDATE SET sequence = excluded.sequence, hash = excluded.hash, seal = excluded.seal
        WHERE h.seal = ${from.seal}
        RETURNING workspace_id
      ), appended AS (
        INSERT INTO audit_events (workspace_id, sequence, id, type, at, operation_id, details, hash, mac)
        SELECT moved.workspace_id, e.* FROM moved, json_to_recordset(${JSON.stringify(links)}::json)
          AS e(sequence bigint, id uuid, type text, at timestamptz, operation_id uuid, details text, hash text, mac text))
      SELECT workspace_id FROM moved`;
    if (moved.length === 0) return false;
    this.#heads.set(workspace, head);
    for (const { id } of links) this.#stored.set(id, true);
    return true;
  }
}
