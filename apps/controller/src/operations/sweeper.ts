import { Injectable } from '@nestjs/common';
import { auditEvent, LIVE_STATUSES } from '@tokenward/contracts';
import { Database, type Operation as Row } from '@tokenward/database';
import { stableId } from '../audit/chain.js';
import { Outcomes } from './outcomes.js';

const BATCH = 200;

/** Takes over operations whose time has come. The journal is the record, whatever became of Redis or Team. */
@Injectable()
export class Sweeper {
  constructor(
    private readonly db: Database,
    private readonly outcomes: Outcomes,
  ) {}

  async sweep(): Promise<void> {
    const due = await this.db.operation.findMany({
      where: { due_at: { lte: new Date() }, status: { in: [...LIVE_STATUSES] } },
      orderBy: { due_at: 'asc' },
      take: BATCH,
    });
    await Promise.all(due.map((row) => this.abandon(row)));
  }

  private abandon(row: Row): Promise<void> {
    const { id, workspace_id, attempt, claimed_by } = row;
    const lost = {
      ...auditEvent(workspace_id, 'attempt.lost', { attempt }, id),
      id: stableId(id, attempt, 'lost'),
    };
    const error = { code: 'attempt_lost', message: 'Team did not report how the attempt ended.' } as const;
    return this.outcomes.fail(row, { id, attempt, claimed_by }, error, claimed_by !== null, [lost]);
  }
}
