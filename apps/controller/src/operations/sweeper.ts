import { Injectable } from '@nestjs/common';
import { auditEvent } from '@tokenward/contracts';
import { Database, type Operation as Row } from '@tokenward/database';
import { aboutOperation } from '@tokenward/service';
import { stableId } from '../audit/chain.js';
import { trailOf } from './columns.js';
import { failure, Journal } from './journal.js';
import { Outcomes } from './outcomes.js';
import { Settlements } from './settlements.js';

const BATCH = 200;

/** Takes over operations whose time has come. The journal is the record, whatever became of Redis or Team. */
@Injectable()
export class Sweeper {
  constructor(
    private readonly db: Database,
    private readonly journal: Journal,
    private readonly outcomes: Outcomes,
    private readonly settlements: Settlements,
  ) {}

  async sweep(): Promise<void> {
    await this.journal.dropAuditedTrails();
    const due = await this.db.operation.findMany({
      where: { due_at: { lte: new Date() } },
      orderBy: { due_at: 'asc' },
      take: BATCH,
    });
    await Promise.all(due.map((row) => this.takeOver(row).catch(aboutOperation(row.id))));
  }

  private async takeOver(row: Row): Promise<void> {
    const { id, workspace_id, attempt, claimed_by, status } = row;
    if (status === 'succeeded') return this.journal.auditSuccess(row, trailOf(row));
    if (status === 'uncertain') return this.settlements.verify(row);
    if (status === 'waiting') {
      await this.journal.move(
        'expire',
        { id, attempt },
        failure({ code: 'expired', message: 'Nobody answered in time.' }),
      );
      return;
    }
    // Its last events may have been lost with it, and the chain says so.
    const lost = {
      ...auditEvent(workspace_id, 'attempt.lost', { attempt }, id),
      id: stableId(id, attempt, 'lost'),
    };
    const error = { code: 'attempt_lost', message: 'Team did not report how the attempt ended.' } as const;
    await this.outcomes.fail({ id, attempt, claimed_by, status }, error, claimed_by !== null, [lost]);
  }
}
