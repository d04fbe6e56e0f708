import { Injectable } from '@nestjs/common';
import { type AuditEvent as Row, type AuditHour, Database, type Transaction } from '@tokenward/database';
import { between, containing } from '../platform/filters.js';
import type { AuditQuery, Hour } from './audit.schema.js';
import { batchOf } from './batch.js';
import type { Head, Link, Pending } from './chain.js';
import { operationName } from './names.js';
import type { Reader } from './reader.js';

const BATCH = 1_000;
/** An advisory lock, so that Controllers take turns to append. */
const APPEND_LOCK = 7400_0001;

/** Gets each event once, in the transaction that appends it. */
export type Follower = (tx: Transaction, events: Link[]) => Promise<void>;

/** The chains, their heads, and the reading side of the outbox. A chain's id is its workspace's. */
@Injectable()
export class AuditRepository {
  constructor(private readonly db: Database) {}

  /** Moves the outbox's oldest events to their chains, in one transaction. Tells which grew, and whether more may be left. */
  async moveFromOutbox(
    link: (events: Pending[], heads: Map<string, Head>) => Link[],
    follower?: Follower,
  ): Promise<{ chains: string[]; more: boolean }> {
    if ((await this.db.prepared`SELECT FROM outbox ORDER BY position LIMIT 1`).length === 0)
      return { chains: [], more: false };
    return this.db.$transaction(async (tx) => {
      await tx.$executeRaw`SELECT pg_advisory_xact_lock(${APPEND_LOCK}::int)`;
      // Team sends an event twice, before its call and with its report, so those in a chain already are left out.
      const [taken] = await tx.$queryRaw<[{ count: number; events: string; heads: string; hours: string }]>`
        WITH taken AS (
          DELETE FROM outbox WHERE position = ANY(ARRAY(SELECT position FROM outbox ORDER BY position LIMIT ${BATCH}))
          RETURNING *)
        SELECT (SELECT count(*)::int FROM taken) AS count,
          (SELECT coalesce(json_agg(t ORDER BY position), '[]')::text FROM taken t
           WHERE (SELECT true FROM audit_events WHERE id = t.id) IS NULL) AS events,
          (SELECT coalesce(json_object_agg(workspace_id, h), '{}')::text FROM audit_heads h
           WHERE workspace_id IN (SELECT workspace_id FROM taken)) AS heads,
          (SELECT coalesce(json_agg(h), '[]')::text FROM audit_hours h
           WHERE (workspace_id, hour) IN (SELECT workspace_id, floor(extract(epoch FROM at) / 3600)::int FROM taken)) AS hours`;
      const links = link(JSON.parse(taken.events), new Map(Object.entries<Head>(JSON.parse(taken.heads))));
      const { events, heads, names, hours } = batchOf(links, JSON.parse(taken.hours) as AuditHour[]);
      await tx.$executeRaw`
        WITH appended AS (
          INSERT INTO audit_events SELECT * FROM json_populate_recordset(NULL::audit_events, ${JSON.stringify(events)}::json)),
        named AS (
          INSERT INTO audit_names SELECT * FROM json_populate_recordset(NULL::audit_names, ${JSON.stringify(names)}::json)
          ON CONFLICT DO NOTHING),
        counted AS (
          INSERT INTO audit_hours SELECT * FROM json_populate_recordset(NULL::audit_hours, ${JSON.stringify(hours)}::json)
          ON CONFLICT (workspace_id, hour) DO UPDATE SET calls = excluded.calls, refusals = excluded.refusals,
            latencies = excluded.latencies, latency_ms = excluded.latency_ms)
        INSERT INTO audit_heads SELECT * FROM json_populate_recordset(NULL::audit_heads, ${JSON.stringify(heads)}::json)
        ON CONFLICT (workspace_id) DO UPDATE SET sequence = excluded.sequence, hash = excluded.hash, seal = excluded.seal`;
      if (links.length > 0) await follower?.(tx, links);
      return { chains: heads.map((head) => head.workspace_id), more: taken.count === BATCH };
    });
  }

  /** A few heads and first events, any of which tells whether a key is the one that they were made with. */
  async samples(): Promise<{ heads: Omit<Head, 'sequence'>[]; firsts: Row[] }> {
    const heads = await this.db.auditHead.findMany({ take: 20 });
    const where = { workspace_id: { in: heads.map((head) => head.workspace_id) }, sequence: 1 };
    return { heads, firsts: await this.db.auditEvent.findMany({ where }) };
  }

  /** Of the events up to `last`. */
  async list(
    { chain: workspace_id, person }: Reader,
    query: AuditQuery,
    last: number,
    take: number,
  ): Promise<Row[]> {
    const { operation: operation_id, type, actor, since, until, q, order, cursor } = query;
    const from = cursor === undefined ? undefined : Number(cursor);
    const sequence = order === 'newest' ? { lte: last, lt: from } : { lte: last, gt: from };
    // The details are kept as the JSON text that was hashed.
    const details = q ? containing(JSON.stringify(q).slice(1, -1)) : undefined;
    const where = { workspace_id, operation_id, type, actor, sequence, at: between(since, until), details };
    const [direction, sign] = order === 'newest' ? (['desc', -1] as const) : (['asc', 1] as const);
    // Each part is read in an index's order. One query for both would pass over everybody else's events.
    const parts = (person ? ['', person] : [undefined]).map((personal) =>
      this.db.auditEvent.findMany({ where: { ...where, personal }, orderBy: { sequence: direction }, take }),
    );
    return (await Promise.all(parts))
      .flat()
      .sort((a, b) => sign * Number(a.sequence - b.sequence))
      .slice(0, take);
  }

  /** A chain's events up to `last`, in order, with one batch in memory at a time. */
  async *read(reader: Reader, last: number): AsyncGenerator<Row[]> {
    let rows: Row[] = [];
    do {
      rows = await this.list(reader, { cursor: rows.at(-1)?.sequence.toString() }, last, BATCH);
      yield rows;
    } while (rows.length === BATCH);
  }

  /** The names of these ids in one chain. An operation's is in its first event, which outlasts the operation. */
  async names(chain: string, ids: string[], operations: string[]): Promise<Map<string, string>> {
    // Only the operation's index fits these conditions, so no plan can choose to read the whole chain.
    const rows = await this.db.$queryRaw<{ id: string; name: string | null; accepted: string | null }[]>`
      SELECT wanted::text AS id,
        (SELECT name FROM audit_names WHERE workspace_id = ${chain} AND id = wanted) AS name, NULL AS accepted
      FROM unnest(${ids}::uuid[]) wanted
      UNION ALL
      SELECT wanted::text, NULL,
        (SELECT details FROM audit_events
         WHERE operation_id = wanted AND workspace_id || ' ' || type = ${`${chain} operation.accepted`}
         ORDER BY workspace_id, sequence LIMIT 1)
      FROM unnest(${operations}::uuid[]) wanted`;
    return new Map(
      rows.flatMap(({ id, name, accepted }) => {
        const text = accepted ? operationName(JSON.parse(accepted)) : name;
        return text === null ? [] : [[id, text]];
      }),
    );
  }

  /** The last sequence number and the head's seal, in one statement so that no append can fall between them. */
  async end(chain: string): Promise<{ last: number | null; seal: string | null }> {
    const [end] = await this.db.$queryRaw<[{ last: number | null; seal: string | null }]>`
      SELECT (SELECT max(sequence)::float8 FROM audit_events WHERE workspace_id = ${chain}) AS last,
             (SELECT seal FROM audit_heads WHERE workspace_id = ${chain}) AS seal`;
    return end;
  }

  /** Provider calls by the hour, which is counted from the epoch. */
  hours(workspace_id: string, first: number): Promise<(Omit<Hour, 'at'> & { hour: number })[]> {
    return this.db.auditHour.findMany({
      where: { workspace_id, hour: { gte: first } },
      omit: { latencies: true },
    });
  }
}
