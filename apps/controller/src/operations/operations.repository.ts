import { Injectable } from '@nestjs/common';
import { type AuditEvent, ENDED_STATUSES, type OperationStatus } from '@tokenward/contracts';
import { Database, intoOutbox, Prisma } from '@tokenward/database';
import type { Holdings } from '../connections/holdings.js';
import type { Operation, Summary } from './operation.js';

const { sql, raw, join } = Prisma;

/** An operation's own tables, each with the rest of its key and the columns that can change. */
const PARTS = {
  credentials: { key: 'kind, name', changing: ['credential_id'] },
  files: { key: 'id', changing: ['name'] },
  requests: { key: 'attempt', changing: ['answer'] },
  approvals: { key: 'attempt', changing: ['expires_at'] },
  calls: { key: 'attempt, call', changing: ['state', 'status'] },
} as const;
const PART_NAMES = Object.keys(PARTS) as (keyof typeof PARTS)[];

const CHANGING =
  raw(`version, status, attempt, retries, claimed_by, attempt_ends_at, cancel_requested, verifications,
  verify_at, result, error_code, error_message, updated_at`);

/** Selects whole operations, each as one JSON document and so from one snapshot. */
const WHOLE = raw(
  `SELECT to_json(whole)::text AS json FROM (SELECT *, ${PART_NAMES.map(
    (name) =>
      `ARRAY(SELECT p FROM operation_${name} p WHERE operation_id = o.id ORDER BY ${PARTS[name].key}) AS ${name}`,
  ).join()} FROM operations o) whole`,
);

const UNFINISHED = raw(`status IN ('queued', 'running', 'waiting')`);

/** Why the operation `o` may not go on, or null. Whatever removes one of these calls `Journal.cancelWithdrawn`. */
const withdrawn = (now: Date): Prisma.Sql => sql`CASE
  WHEN o.caller_kind = 'agent' AND NOT EXISTS (
    SELECT FROM agent_keys WHERE id = o.caller_id AND revoked_at IS NULL AND coalesce(expires_at > ${now}, true))
    THEN 'Its agent key was revoked, or has expired.'
  WHEN o.caller_kind = 'person' AND NOT EXISTS (
    SELECT FROM memberships WHERE workspace_id = o.workspace_id AND person_id = o.caller_id)
    THEN 'The person who started it was removed.'
  WHEN EXISTS (SELECT FROM operation_approvals a WHERE operation_id = o.id AND person_id IS NOT NULL AND NOT EXISTS (
    SELECT FROM memberships WHERE workspace_id = o.workspace_id AND person_id = a.person_id))
    THEN 'The person who approved it was removed.'
  WHEN NOT EXISTS (SELECT FROM assistants WHERE workspace_id = o.workspace_id AND id = o.assistant AND digest = o.digest)
    THEN 'Its Assistant was uninstalled, or another version of it was installed.'
  WHEN EXISTS (SELECT FROM operation_credentials c WHERE operation_id = o.id AND kind = 'connection' AND NOT EXISTS (
    SELECT FROM connections WHERE id = c.credential_id AND NOT broken))
    THEN 'Its connection has ended, or was replaced.'
  END`;

/** The only code that reads or writes `operations` and the tables that belong to it. */
@Injectable()
export class OperationsRepository {
  constructor(private readonly db: Database) {}

  async find(id: string): Promise<Operation | undefined> {
    return (await this.#select(sql`id = ${id}`))[0];
  }

  async findByKey(workspace: string, caller: string, key: string): Promise<Operation | undefined> {
    return (
      await this.#select(
        sql`idempotency_key = ${key} AND caller_id = ${caller} AND workspace_id = ${workspace}`,
      )
    )[0];
  }

  async findLatestCall(callDigest: string): Promise<Operation | undefined> {
    return (await this.#select(sql`call_digest = ${callDigest} ORDER BY created_at DESC LIMIT 1`))[0];
  }

  /**
   * Stores a new operation, or a change to `previous`, in one statement with its audit events. Stores nothing, and gives
   * false, if its idempotency key is taken or `previous` is no longer the latest version.
   */
  async save(next: Operation, events: AuditEvent[], previous?: Operation): Promise<boolean> {
    const { credentials, files, requests, approvals, calls, ...row } = next;
    const head = previous
      ? sql`UPDATE operations SET (${CHANGING}) = (
          SELECT ${CHANGING} FROM json_populate_record(NULL::operations, ${JSON.stringify({ ...row, input: null })}::json))
        WHERE id = ${next.id} AND version = ${previous.version}`
      : sql`INSERT INTO operations SELECT * FROM json_populate_record(NULL::operations, ${JSON.stringify(row)}::json)
        ON CONFLICT DO NOTHING`;
    const parts = PART_NAMES.flatMap((name) => {
      const kept = new Set<object>(previous?.[name]);
      const changed = next[name].flatMap((part) =>
        kept.has(part) ? [] : [{ ...part, operation_id: next.id }],
      );
      const table = raw(`operation_${name}`);
      const updates = PARTS[name].changing.map((column) => `${column} = excluded.${column}`).join();
      return changed.length === 0
        ? []
        : sql`${raw(name)} AS (
        INSERT INTO ${table} SELECT p.* FROM saved, json_populate_recordset(NULL::${table}, ${JSON.stringify(changed)}::json) p
        ON CONFLICT (operation_id, ${raw(PARTS[name].key)}) DO UPDATE SET ${raw(updates)})`;
    });
    const steps = [
      sql`saved AS (${head} RETURNING id)`,
      ...parts,
      sql`audit AS (${intoOutbox(events)} WHERE EXISTS (SELECT FROM saved))`,
    ];
    return (await this.db.prepared`WITH ${join(steps)} SELECT FROM saved`).length > 0;
  }

  /**
   * All that accepting a call depends on, in one query. Nothing if the Assistant is not installed. The count leaves out
   * the workspace, or a plan made for an empty table would read the workspace's whole history.
   */
  async intakeFacts(workspace: string, assistant: string, caller: string) {
    const [facts] = await this.db.prepared<Holdings & { digest: string; unfinished: number }>`
      SELECT digest,
        (SELECT count(*)::int FROM operations WHERE ${UNFINISHED} AND caller_id = ${caller}) AS unfinished,
        (SELECT coalesce(json_agg(c), '[]') FROM (SELECT id, provider, requested_scopes, broken FROM connections
         WHERE workspace_id = a.workspace_id AND assistant = a.id) c) AS connections,
        (SELECT coalesce(json_agg(s), '[]') FROM (SELECT id, name, placement FROM stored_inputs
         WHERE workspace_id = a.workspace_id AND assistant = a.id) s) AS "storedInputs"
      FROM assistants a WHERE workspace_id = ${workspace} AND id = ${assistant}`;
    return facts;
  }

  async whyWithdrawn(id: string): Promise<string | undefined> {
    const [row] = await this.db.prepared<{ reason: string | null }>`
      SELECT ${withdrawn(new Date())} AS reason FROM operations o WHERE id = ${id}`;
    return row?.reason ?? undefined;
  }

  allWithdrawn(workspace: string): Promise<{ id: string; reason: string }[]> {
    return this.db.$queryRaw`
      SELECT * FROM (SELECT id, ${withdrawn(new Date())} AS reason FROM operations o
                     WHERE ${UNFINISHED} AND workspace_id = ${workspace}) o WHERE reason IS NOT NULL`;
  }

  unfinished(): Promise<{ id: string }[]> {
    return this.db.$queryRaw`SELECT id FROM operations WHERE ${UNFINISHED} ORDER BY created_at`;
  }

  /** Those whose attempt has run out of time, whose request has expired, or whose verifier is to be asked. */
  due(now: Date, limit: number): Promise<{ id: string }[]> {
    return this.db.prepared`
      SELECT id FROM operations WHERE status IN ('queued', 'running') AND attempt_ends_at <= ${now}
      UNION ALL SELECT id FROM operations o WHERE status = 'waiting'
        AND (SELECT expires_at FROM operation_requests WHERE operation_id = o.id AND attempt = o.attempt) <= ${now}
      UNION ALL SELECT id FROM operations WHERE status = 'uncertain' AND verify_at <= ${now}
      LIMIT ${limit}`;
  }

  /** Newest first, from the one after `last`. */
  list(
    where: Prisma.OperationWhereInput,
    last: Pick<Summary, 'created_at' | 'id'> | undefined,
    take: number,
  ): Promise<Summary[]> {
    const older = last && {
      created_at: { lte: last.created_at },
      NOT: { created_at: last.created_at, id: { gte: last.id } },
    };
    return this.db.operation.findMany({
      omit: { input: true, result: true },
      where: { ...where, ...older },
      orderBy: [{ created_at: 'desc' }, { id: 'desc' }],
      take,
    });
  }

  /** Whether its caller has since written with one of these Actions of the same Assistant. */
  async isFollowed(
    { id, workspace_id, caller_id, assistant, created_at }: Operation,
    actions: string[],
  ): Promise<boolean> {
    const where: Prisma.OperationWhereInput = {
      ...{ workspace_id, caller_id, assistant, action: { in: actions } },
      ...{ id: { not: id }, created_at: { gte: created_at } },
      calls: { some: { state: { in: ['sent', 'unknown'] } } },
    };
    return (await this.db.operation.count({ where, take: 1 })) > 0;
  }

  count(status: OperationStatus): Promise<number> {
    return this.db.operation.count({ where: { status } });
  }

  /** Deletes a batch of those that ended before `cutoff`, from `from` on, and says where the next batch begins. */
  async deleteEnded(workspace: string, from: Date, cutoff: Date, limit: number) {
    const [deleted] = await this.db.$queryRaw<[{ count: number; last: Date | null }]>`
      WITH gone AS (
        DELETE FROM operations WHERE id = ANY(ARRAY(
          SELECT id FROM operations
          WHERE workspace_id = ${workspace} AND created_at >= ${from} AND created_at < ${cutoff}
            AND updated_at < ${cutoff} AND status::text = ANY(${ENDED_STATUSES})
          ORDER BY created_at LIMIT ${limit} FOR UPDATE SKIP LOCKED))
        RETURNING created_at)
      SELECT count(*)::int, max(created_at) AS last FROM gone`;
    return deleted;
  }

  async #select(where: Prisma.Sql): Promise<Operation[]> {
    const rows = await this.db.prepared<{ json: string }>`${WHOLE} WHERE ${where}`;
    const withDates = (name: string, value: unknown): unknown =>
      name.endsWith('_at') && typeof value === 'string' ? new Date(value) : value;
    return rows.map(({ json }) => JSON.parse(json, withDates));
  }
}
