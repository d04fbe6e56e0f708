import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import type { AuditEvent } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { canonicalJson } from '@tokenward/schemas';
import { Settings } from '../settings.js';
import { EMPTY, extend, type Head, type Link, macOf, sealOf } from './chain.js';

interface Batch {
  events: AuditEvent[];
  open: boolean;
  written: Promise<void>;
}

/** Appends events to their workspace's chain. Those that arrive during one write share the next. */
@Injectable()
export class AuditLog implements OnModuleInit {
  readonly #latest = new Map<string, Batch>();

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
    await Promise.all(
      events.map((event) => {
        const batch = this.#openBatch(event.workspace_id);
        batch.events.push(event);
        return batch.written;
      }),
    );
  }

  /** Resolves once what this Controller has been given so far is stored. */
  async caughtUp(workspace: string): Promise<void> {
    await this.#latest.get(workspace)?.written;
  }

  #openBatch(workspace: string): Batch {
    const previous = this.#latest.get(workspace);
    if (previous?.open) return previous;
    const write = async (): Promise<void> => {
      batch.open = false;
      try {
        while (!(await this.#write(workspace, batch.events)));
      } finally {
        if (this.#latest.get(workspace) === batch) this.#latest.delete(workspace);
      }
    };
    const batch: Batch = {
      events: [],
      open: true,
      written: (previous?.written ?? Promise.resolve()).then(write, write),
    };
    this.#latest.set(workspace, batch);
    return batch;
  }

  /** False when another Controller moved the head first. */
  async #write(workspace: string, events: AuditEvent[]): Promise<boolean> {
    const [stored] = await this.db.$queryRaw<(Head & { known: string[] })[]>`
      SELECT sequence::float8, hash, seal,
        ARRAY(SELECT id::text FROM audit_events WHERE id = ANY(${events.map(({ id }) => id)}::uuid[])) AS known
      FROM audit_heads WHERE workspace_id = ${workspace}`;
    const known = new Set(stored?.known);
    const links: Link[] = [];
    let head = stored ?? EMPTY;
    for (const { id, type, at, operation_id, details } of events) {
      if (known.has(id)) continue;
      known.add(id);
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

    const inserted = await this.db.$executeRaw`
      WITH moved AS (
        INSERT INTO audit_heads AS h VALUES (${workspace}, ${head.sequence}, ${head.hash}, ${head.seal})
        ON CONFLICT (workspace_id) DO UPDATE SET sequence = excluded.sequence, hash = excluded.hash, seal = excluded.seal
        WHERE h.sequence = ${stored?.sequence ?? 0}
        RETURNING workspace_id)
      INSERT INTO audit_events (workspace_id, sequence, id, type, at, operation_id, details, hash, mac)
      SELECT moved.workspace_id, e.* FROM moved, json_to_recordset(${JSON.stringify(links)}::json)
        AS e(sequence bigint, id uuid, type text, at timestamptz, operation_id uuid, details text, hash text, mac text)`;
    return inserted > 0;
  }
}
