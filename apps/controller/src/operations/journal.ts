import { Injectable } from '@nestjs/common';
import {
  type AttemptGrant,
  type AuditEvent,
  auditEvent,
  LIVE_STATUSES,
  type OperationError,
} from '@tokenward/contracts';
import { Database, type Operation as Row, type Prisma } from '@tokenward/database';
import { AuditLog } from '../audit/audit-log.js';
import { stableId } from '../audit/chain.js';
import { Waiters } from '../waiters.js';
import { type Transition, TRANSITIONS } from './transitions.js';

/** Allows for clocks that differ, and for a provider that finishes a write after Team has stopped waiting. */
export const MARGIN_MS = 5_000;

const LONGEST_ERROR = 2_000;

export type Where = Prisma.OperationWhereInput;
export type Changes = Prisma.OperationUpdateManyMutationInput;

/**
 * The operations' rows. Every change is one conditional update, so a claim, a result, the sweeper and a
 * cancellation compete on the row and exactly one wins.
 */
@Injectable()
export class Journal {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly waiters: Waiters,
  ) {}

  /** Moves the operations that match and returns them. `trail` is audited whether or not any does. */
  async move(
    transition: Transition,
    where: Where,
    changes: Changes = {},
    trail: AuditEvent[] = [],
  ): Promise<Row[]> {
    const { from, to } = TRANSITIONS[transition];
    const rows = await this.db.operation.updateManyAndReturn({
      where: { AND: [where, { status: { in: [...from] } }] },
      data: {
        status: to,
        due_at: null,
        error_code: null,
        error_message: null,
        updated_at: new Date(),
        ...changes,
      },
    });
    await this.audit.append([...trail, ...rows.map(statusEvent)]);
    for (const { id } of rows) this.waiters.wake(id);
    return rows;
  }

  async start(id: string, attempt: number): Promise<void> {
    const { from, to } = TRANSITIONS.start;
    await this.db.operation.updateMany({
      where: { id, attempt, status: { in: [...from] } },
      data: { status: to },
    });
  }

  /** Gives one runner the right to write in an attempt that is current and live. */
  async claim(grant: AttemptGrant, runner: string): Promise<boolean> {
    const { count } = await this.db.operation.updateMany({
      where: {
        id: grant.operation_id,
        attempt: grant.attempt,
        status: { in: [...LIVE_STATUSES] },
        ...claimableBy(runner),
      },
      data: {
        status: 'running',
        claimed_by: runner,
        due_at: new Date(Date.now() + grant.time_limit_ms + MARGIN_MS),
      },
    });
    return count === 1;
  }

  /** Stops the matching operations, unless they may already have written. */
  cancel(where: Where, why: string): Promise<Row[]> {
    return this.move('cancel', { ...where, claimed_by: null }, failure({ code: 'cancelled', message: why }));
  }
}

export function claimableBy(runner: string): Where {
  return { OR: [{ claimed_by: null }, { claimed_by: runner }] };
}

export function failure({ code, message }: OperationError): Changes {
  const storable = message.slice(0, LONGEST_ERROR).toWellFormed().replaceAll('\0', '\ufffd');
  return { error_code: code, error_message: storable };
}

/** That the operation reached its present status. The id is the same each time, so it can be emitted again. */
export function statusEvent({ workspace_id, id, attempt, status, error_code }: Row): AuditEvent {
  const event = auditEvent(
    workspace_id,
    `operation.${status}`,
    { attempt, ...(error_code && { error: error_code }) },
    id,
  );
  return { ...event, id: stableId(id, attempt, status) };
}
