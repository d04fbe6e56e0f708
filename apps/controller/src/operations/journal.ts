import { Injectable } from '@nestjs/common';
import {
  type AttemptGrant,
  type AttemptReport,
  type AuditEvent,
  auditEvent,
  type JsonObject,
  LIVE_STATUSES,
  type OperationError,
} from '@tokenward/contracts';
import { Database, type Operation as Row, type Prisma } from '@tokenward/database';
import { Log } from '@tokenward/service';
import { AuditLog } from '../audit/audit-log.js';
import { stableId } from '../audit/chain.js';
import { noteMove } from '../upkeep/telemetry.js';
import { Waiters } from '../waiters.js';
import { type Transition, TRANSITIONS } from './transitions.js';

/** Allows for clocks that differ, and for a provider that finishes a write after Team has stopped waiting. */
export const MARGIN_MS = 5_000;

const LONGEST_ERROR = 2_000;

export type Where = Prisma.OperationWhereInput;
export type Changes = Prisma.OperationUpdateManyMutationInput;

export interface Audited {
  /** Events that led here. They are audited whether or not any operation moves. */
  trail?: AuditEvent[];
  /** For the event of each move. */
  details?: JsonObject;
}

/**
 * The operations' rows. Every change is one conditional update, so a claim, a result, an answer, the sweeper and a
 * cancellation compete on the row and exactly one wins.
 */
@Injectable()
export class Journal {
  /** Operations whose `trail` has reached the audit log. */
  readonly #audited: string[] = [];

  constructor(
    private readonly log: Log,
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly waiters: Waiters,
  ) {}

  /** Moves the operations that match, and returns them. */
  async move(
    transition: Transition,
    where: Where,
    changes: Changes,
    { trail = [], details }: Audited = {},
  ): Promise<Row[]> {
    // Once the row has moved, the sweeper would no longer record that the attempt's events were lost.
    await this.audit.append(trail);
    const { from, to } = TRANSITIONS[transition];
    const rows = await this.db.operation.updateManyAndReturn({
      where: { AND: [where, { status: { in: [...from] } }] },
      data: {
        status: to,
        // An uncertain operation stays due: by then nothing more can be sent, and its verifier may look.
        ...(to !== 'uncertain' && { due_at: null }),
        request: null,
        error_code: null,
        error_message: null,
        updated_at: new Date(),
        ...changes,
      },
    });
    for (const row of rows) this.announce(row);
    await this.audit.append(rows.flatMap((row) => [acceptedEvent(row), statusEvent(row, details)]));
    return rows;
  }

  /**
   * `move('succeed')` for the runner of an attempt, as one prepared statement: nearly every call ends here. The
   * attempt's events are committed in the row, so the caller need not wait for the audit log.
   */
  async succeed(report: AttemptReport, result: JsonObject): Promise<Row | undefined> {
    const { operation_id, workspace_id, digest, action, attempt, runner_id, events: trail } = report;
    const { from, to } = TRANSITIONS.succeed;
    const [row] = await this.db.prepared<Row>`
      UPDATE operations SET
        status = ${to}, result = ${JSON.stringify(result)}, trail = ${JSON.stringify(trail)},
        due_at = ${new Date(Date.now() + MARGIN_MS)}, error_code = NULL, error_message = NULL, updated_at = ${new Date()}
      -- The casts and the empty string leave the primary key as the only index that fits.
      WHERE id = ${operation_id} AND workspace_id || '' = ${workspace_id} AND digest = ${digest} AND action = ${action}
        AND attempt = ${attempt} AND status::text = ANY(${from})
        AND (claimed_by = ${runner_id} OR claimed_by IS NULL AND status::text = ANY(${LIVE_STATUSES}))
      RETURNING *`;
    if (row) this.announce(row);
    await (row ? this.auditSuccess(row, trail) : this.audit.append(trail));
    return row;
  }

  async auditSuccess(row: Row, trail: AuditEvent[]): Promise<void> {
    await this.audit.appendLazily([acceptedEvent(row), ...trail, statusEvent(row)]);
    this.#audited.push(row.id);
  }

  /** Drops the rows' copies of events that are in the audit log. A row that this misses comes due, and is audited again. */
  async dropAuditedTrails(): Promise<void> {
    const ids = this.#audited.splice(0);
    if (ids.length > 0)
      await this.db
        .$executeRaw`UPDATE operations SET trail = NULL, due_at = NULL WHERE id = ANY(${ids}::uuid[])`;
  }

  async start(id: string, attempt: number): Promise<void> {
    const { from, to } = TRANSITIONS.start;
    await this.db.operation.updateMany({
      where: { id, attempt, status: { in: [...from] } },
      data: { status: to },
    });
  }

  /** Gives one runner the right to write in an attempt that is current and live. */
  async claim(grant: AttemptGrant, runner: string, keyed: boolean): Promise<boolean> {
    const now = new Date();
    const claimed = await this.db.$executeRaw`
      UPDATE operations SET
        status = 'running', claimed_by = ${runner}::uuid, repeatable = repeatable AND ${keyed},
        first_claim_at = coalesce(first_claim_at, ${now}),
        due_at = ${new Date(now.getTime() + grant.time_limit_ms + MARGIN_MS)}
      WHERE id = ${grant.operation_id}::uuid AND attempt = ${grant.attempt} AND status IN ('queued', 'running')
        AND (claimed_by IS NULL OR claimed_by = ${runner}::uuid)`;
    return claimed === 1;
  }

  /** Stops the matching operations. One that is writing is left to finish but not retried, and one that has written becomes uncertain. */
  async cancel(where: Where, message: string): Promise<void> {
    const changes = failure({ code: 'cancelled', message });
    await this.move('cancel', { ...where, claimed_by: null, written: false }, changes);
    await this.db.operation.updateMany({
      where: { ...where, status: { in: [...LIVE_STATUSES] } },
      data: { repeatable: false },
    });
    await this.move('doubt', { ...where, claimed_by: null, written: true }, changes);
  }

  private announce(row: Row): void {
    this.waiters.wake(row.id, row);
    // The waiting caller is answered first.
    setImmediate(noteMove, this.log, row);
  }
}

export function failure({ code, message }: OperationError): Changes {
  const storable = message.slice(0, LONGEST_ERROR).toWellFormed().replaceAll('\0', '\ufffd');
  return { error_code: code, error_message: storable };
}

/** Emitted again with every move, in case the Controller that accepted the operation died before it was stored. */
export function acceptedEvent({
  workspace_id,
  id,
  caller_id: actor,
  assistant,
  action,
  digest,
  created_at,
}: Row): AuditEvent {
  const event = auditEvent(workspace_id, 'operation.accepted', { actor, assistant, action, digest }, id);
  return { ...event, id: stableId(id, 'accepted'), at: created_at.toISOString() };
}

/** That the operation reached its present status. The id is the same each time, so it can be emitted again. */
export function statusEvent(
  { workspace_id, id, attempt, status, error_code }: Row,
  details: JsonObject = {},
): AuditEvent {
  const event = auditEvent(
    workspace_id,
    `operation.${status}`,
    { ...details, attempt, ...(error_code && { error: error_code }) },
    id,
  );
  return { ...event, id: stableId(id, attempt, status) };
}
