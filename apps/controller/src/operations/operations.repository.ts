import { Injectable } from '@nestjs/common';
import { type AttemptLog, type AuditEvent, SHARED } from '@tokenward/contracts';
import { Database, intoOutbox, type OperationPayload, Prisma } from '@tokenward/database';
import type { Holdings } from '../connections/holdings.js';
import type { Change } from './events.js';
import type { Operation } from './operation.js';

const { sql, raw, join } = Prisma;

/** An operation's own tables, each with the rest of its key and the columns that can change. */
const PARTS = {
  credentials: { key: 'kind, name', changing: ['credential_id'] },
  files: { key: 'id', changing: ['name'] },
  requests: { key: 'attempt', changing: ['answer'] },
  approvals: { key: 'attempt', changing: ['expires_at'] },
  calls: {
    key: 'attempt, call',
    changing: ['state', 'status', 'rule_id', 'claim_attempt', 'claim_call', 'tries', 'claimed_at'],
  },
} as const;
const PART_NAMES = Object.keys(PARTS) as (keyof typeof PARTS)[];

const COLUMNS: string[] = Object.values(Prisma.OperationScalarFieldEnum);
const CHANGING_COLUMNS =
  `version status attempt retries claimed_by attempt_ends_at cancel_requested verifications
  verify_at expires_at recorded result error_code error_message updated_at`.split(/\s+/);
const CHANGING = raw(CHANGING_COLUMNS.join());

/** Selects whole operations, each as one JSON document and so from one snapshot. */
const WHOLE = raw(
  `SELECT to_json(whole)::text AS json FROM (SELECT *, ${PART_NAMES.map(
    (name) =>
      `ARRAY(SELECT p FROM operation_${name} p WHERE operation_id = o.id ORDER BY ${PARTS[name].key}) AS ${name}`,
  ).join()} FROM operations o) whole`,
);

export const UNFINISHED = raw(`status IN ('queued', 'running', 'waiting')`);

const PAUSED = raw(`(EXISTS (SELECT FROM agent_keys WHERE id = o.caller_id AND paused_by IS NOT NULL)
  OR EXISTS (SELECT FROM assistants WHERE workspace_id = o.workspace_id AND id = o.assistant AND paused)
  OR EXISTS (SELECT FROM workspaces WHERE id = o.workspace_id AND paused))`);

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
  WHEN o.status <> 'waiting' AND ${PAUSED}
    THEN 'Its key, its Assistant or its workspace was paused.'
  WHEN o.status <> 'waiting' AND EXISTS (
    SELECT FROM unnest((SELECT rule_ids FROM operation_approvals WHERE operation_id = o.id ORDER BY attempt DESC LIMIT 1)) used(id)
    WHERE NOT EXISTS (SELECT FROM rules r JOIN memberships m ON (m.workspace_id, m.person_id) = (r.workspace_id, r.maker_id)
                      WHERE r.id = used.id AND (r.personal OR m.role = 'owner')))
    THEN 'The rule that allowed it was deleted, or its maker is no longer an owner.'
  WHEN NOT EXISTS (SELECT FROM assistants WHERE workspace_id = o.workspace_id AND id = o.assistant AND digest = o.digest)
    THEN 'Its Assistant was uninstalled, or another version of it was installed.'
  WHEN o.marked_read AND NOT EXISTS (
    SELECT FROM assistants WHERE workspace_id = o.workspace_id AND id = o.assistant AND o.action = ANY(marked_reads))
    THEN 'Its tool is no longer marked as a read.'
  WHEN EXISTS (SELECT FROM operation_credentials c WHERE operation_id = o.id AND kind = 'connection' AND NOT EXISTS (
    SELECT FROM connections WHERE id = c.credential_id AND NOT broken))
    THEN 'Its connection has ended, or was replaced.'
  WHEN EXISTS (SELECT FROM operation_credentials c, assistants a
    WHERE operation_id = o.id AND a.workspace_id = o.workspace_id AND a.id = o.assistant
      AND c.personal <> (c.name = ANY(CASE kind WHEN 'connection' THEN personal_integrations ELSE personal_inputs END)))
    THEN 'One of its accounts was made personal, or shared.'
  END`;

/** Who calls which Assistant. */
export type Origin = Pick<Operation, 'workspace_id' | 'assistant' | 'caller_id' | 'person_id'>;

export interface IntakeFacts extends Holdings {
  digest: string;
  marked_reads: string[];
  paused: boolean;
  /** All of the above, as the database wrote it. */
  json: string;
  unfinished: number;
}

/** A lookup for each owner, as a plan for `IN` might read everybody's rows. */
function heldIn(table: string, columns: string): string {
  const of = (owner: string): string =>
    `SELECT ${columns} FROM ${table} WHERE workspace_id = a.workspace_id AND owner_id = ${owner} AND assistant = a.id`;
  return `(SELECT coalesce(json_agg(r), '[]') FROM (${of('shared')} UNION ALL ${of('person')}) r)`;
}

const SETTING = raw(`json_build_object('digest', digest, 'marked_reads', marked_reads, 'person', person,
  'personal_integrations', personal_integrations, 'personal_inputs', personal_inputs,
  'paused', paused OR (SELECT paused FROM workspaces WHERE id = a.workspace_id),
  'connections', ${heldIn('connections', 'id, provider, owner_id, requested_scopes, broken')},
  'storedInputs', ${heldIn('stored_inputs', 'id, name, owner_id, placement')})::text`);

/** The Assistant's state and the credentials that serve this caller, as JSON text. */
const settingOf = ({ workspace_id, assistant, person_id }: Origin): Prisma.Sql => sql`(
  SELECT ${SETTING} FROM assistants a, (SELECT ${person_id}::text AS person, ${SHARED}::text AS shared) owners
  WHERE workspace_id = ${workspace_id} AND id = ${assistant})`;

/**
 * A lookup for each status, by name, and none by workspace. Any other way, a plan that is made while the table is small,
 * or while one caller has most of it, would read the whole history.
 */
function unfinishedOf({ caller_id }: Origin): Prisma.Sql {
  const count = (status: string): Prisma.Sql =>
    sql`(SELECT count(*)::int FROM operations WHERE status = ${raw(`'${status}'`)} AND caller_id = ${caller_id})`;
  return join(['queued', 'running', 'waiting'].map(count), ' + ');
}

/** The rows that are written with a change, and not read with the operation. */
function bulkOf(
  { next, payloads = [], records = [], uses = [] }: Omit<Change, 'audit'>,
  previous?: Operation,
): Prisma.Sql[] {
  const insert = (table: string, rows: object[], conflict = ''): Prisma.Sql[] => {
    if (rows.length === 0) return [];
    const json = JSON.stringify(rows.map((row) => ({ ...row, operation_id: next.id })));
    return [
      sql`${raw(`new_${table}`)} AS (
      INSERT INTO ${raw(table)} SELECT p.* FROM saved, json_populate_recordset(NULL::${raw(table)}, ${json}::json) p ${raw(conflict)})`,
    ];
  };
  const forgotten = sql`forgotten AS (DELETE FROM operation_records WHERE operation_id = ${next.id} AND EXISTS (SELECT FROM saved))`;
  return [
    ...insert('operation_payloads', payloads),
    ...insert('rule_uses', uses),
    ...insert(
      'operation_records',
      next.recorded ? records : [],
      'ON CONFLICT (operation_id, name) DO UPDATE SET content = excluded.content',
    ),
    ...(previous?.recorded && !next.recorded ? [forgotten] : []),
  ];
}

/** Reads and saves one operation at a time. Only this and `HistoryRepository` use `operations` and the tables that belong to it. */
@Injectable()
export class OperationsRepository {
  constructor(private readonly db: Database) {}

  async find(id: string): Promise<Operation | undefined> {
    return (await this.#select(sql`id = ${id}`))[0];
  }

  /** No index may serve the workspace here, or a plan made for an empty table would read its whole history. */
  async findByKey(workspace: string, caller: string, key: string): Promise<Operation | undefined> {
    return (
      await this.#select(
        sql`idempotency_key = ${key} AND caller_id = ${caller} AND workspace_id || '' = ${workspace}`,
      )
    )[0];
  }

  async findLatestCall(callDigest: string): Promise<Operation | undefined> {
    return (await this.#select(sql`call_digest = ${callDigest} ORDER BY created_at DESC LIMIT 1`))[0];
  }

  /**
   * Stores a new operation, or a change to `previous`, in one statement with its audit events. Stores nothing, and gives
   * false, if its idempotency key is taken, its premise does not hold, `previous` is no longer the latest version, or
   * another plan has meanwhile spent from a rule's limit.
   */
  async save(change: Omit<Change, 'audit'>, events: AuditEvent[], previous?: Operation): Promise<boolean> {
    const { next, premise } = change;
    const head = previous
      ? sql`UPDATE operations SET (${CHANGING}) = (
          SELECT ${CHANGING} FROM json_populate_record(NULL::operations, ${JSON.stringify(next, CHANGING_COLUMNS)}::json))
        WHERE id = ${next.id} AND version = ${previous.version}`
      : sql`INSERT INTO operations SELECT * FROM json_populate_record(NULL::operations, ${JSON.stringify(next, COLUMNS)}::json)
        ${premise ? sql`WHERE ${settingOf(next)} = ${premise.json} AND ${unfinishedOf(next)} < ${premise.queueLimit}` : Prisma.empty}
        ON CONFLICT DO NOTHING`;
    const parts = PART_NAMES.flatMap((name) => {
      const rows: object[] = next[name];
      const changed = rows
        .filter((part, index) => part !== previous?.[name][index])
        .map((part) => ({ ...part, operation_id: next.id }));
      if (changed.length === 0) return [];
      const table = raw(`operation_${name}`);
      const updates = PARTS[name].changing.map((column) => `${column} = excluded.${column}`).join();
      return sql`${raw(name)} AS (
        INSERT INTO ${table} SELECT p.* FROM saved, json_populate_recordset(NULL::${table}, ${JSON.stringify(changed)}::json) p
        ON CONFLICT (operation_id, ${raw(PARTS[name].key)}) DO UPDATE SET ${raw(updates)})`;
    });
    const steps = [
      sql`saved AS (${head} RETURNING id)`,
      ...parts,
      ...bulkOf(change, previous),
      sql`audit AS (${intoOutbox(events)} WHERE EXISTS (SELECT FROM saved))`,
    ];
    try {
      return (await this.db.prepared`WITH ${join(steps)} SELECT FROM saved`).length > 0;
    } catch (error) {
      if ((error as { table?: string }).table === 'rule_uses') return false;
      throw error;
    }
  }

  payloads(id: string, writes: string[]): Promise<OperationPayload[]> {
    return this.db
      .$queryRaw`SELECT * FROM operation_payloads WHERE operation_id = ${id}::uuid AND write_id = ANY(${writes})`;
  }

  /** A report may come twice, and the first is kept. */
  async saveLog(operation_id: string, attempt: number, log: AttemptLog): Promise<void> {
    await this.db.prepared`
      INSERT INTO operation_logs (operation_id, attempt, content)
      VALUES (${operation_id}, ${attempt}, ${JSON.stringify(log)}) ON CONFLICT DO NOTHING`;
  }

  async logs(operation_id: string): Promise<(AttemptLog & { attempt: number })[]> {
    const rows = await this.db.operationLog.findMany({
      where: { operation_id },
      orderBy: { attempt: 'asc' },
    });
    return rows.map(({ attempt, content }) => ({ ...(JSON.parse(content) as AttemptLog), attempt }));
  }

  /** By name, and by the write's id. */
  async record(operation_id: string) {
    const [records, payloads] = await Promise.all([
      this.db.operationRecord.findMany({ where: { operation_id } }),
      this.db.operationPayload.findMany({
        where: { operation_id, before: { not: null } },
        omit: { request: true },
      }),
    ]);
    return {
      contents: new Map(records.map(({ name, content }) => [name, content])),
      befores: new Map(payloads.map(({ write_id, before }) => [write_id, before])),
    };
  }

  /** All that accepting a call depends on, in one query. Nothing if the Assistant is not installed. */
  async intakeFacts(call: Origin): Promise<IntakeFacts | undefined> {
    const [row] = await this.db.prepared<{ json: string | null; unfinished: number }>`
      SELECT ${settingOf(call)} AS json, ${unfinishedOf(call)} AS unfinished`;
    return row?.json ? { ...JSON.parse(row.json), ...row } : undefined;
  }

  /** Whether its key, its Assistant or its workspace is paused. */
  async isPaused(id: string): Promise<boolean> {
    return (await this.db.prepared`SELECT FROM operations o WHERE id = ${id} AND ${PAUSED}`).length > 0;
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

  unfinished(): Promise<Pick<Operation, 'id' | 'status'>[]> {
    return this.db.$queryRaw`SELECT id, status FROM operations WHERE ${UNFINISHED} ORDER BY created_at`;
  }

  /** Those whose attempt has run out of time, whose request has expired, or whose verifier is to be asked. */
  due(now: Date, limit: number): Promise<{ id: string }[]> {
    return this.db.prepared`
      SELECT id FROM operations WHERE status = 'queued' AND attempt_ends_at <= ${now}
      UNION ALL SELECT id FROM operations WHERE status = 'running' AND attempt_ends_at <= ${now}
      UNION ALL (SELECT id FROM operations WHERE expires_at <= ${now} ORDER BY expires_at LIMIT ${limit})
      UNION ALL SELECT id FROM operations WHERE status = 'uncertain' AND verify_at <= ${now}
      LIMIT ${limit}`;
  }

  /** Whether its caller has since written with one of these Actions of the same Assistant, in a call made `until` then. */
  async isFollowed(
    { id, workspace_id, caller_id, assistant, created_at }: Operation,
    actions: string[],
    until?: Date,
  ): Promise<boolean> {
    const where: Prisma.OperationWhereInput = {
      ...{ workspace_id, caller_id, assistant, action: { in: actions } },
      ...{ id: { not: id }, created_at: { gte: created_at, lte: until } },
      calls: { some: { state: { in: ['sent', 'unknown'] } } },
    };
    return (await this.db.operation.count({ where, take: 1 })) > 0;
  }

  async #select(where: Prisma.Sql): Promise<Operation[]> {
    const rows = await this.db.prepared<{ json: string }>`${WHOLE} WHERE ${where}`;
    const withDates = (name: string, value: unknown): unknown =>
      name.endsWith('_at') && typeof value === 'string' ? new Date(value) : value;
    return rows.map(({ json }) => JSON.parse(json, withDates));
  }
}
