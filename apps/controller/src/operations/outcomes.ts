import { Injectable } from '@nestjs/common';
import type { AttemptReport, AuditEvent, OperationError } from '@tokenward/contracts';
import { Database, type Operation as Row } from '@tokenward/database';
import { validateValue } from '@tokenward/schemas';
import { actionOf, Assistants } from '../assistants/assistants.js';
import { AuditLog } from '../audit/audit-log.js';
import { Dispatcher } from './dispatcher.js';
import { claimableBy, failure, Journal, statusEvent, type Where } from './journal.js';

/** How often an attempt that vanished is started again. */
const MOST_LOSSES = 5;

/** The last step of every attempt: decides what its end means for the operation. */
@Injectable()
export class Outcomes {
  constructor(
    private readonly db: Database,
    private readonly assistants: Assistants,
    private readonly audit: AuditLog,
    private readonly journal: Journal,
    private readonly dispatcher: Dispatcher,
  ) {}

  async receive(report: AttemptReport): Promise<void> {
    const { workspace_id, digest, operation_id: id, attempt, outcome, events } = report;
    const action = actionOf(await this.assistants.release(workspace_id, digest), report.action);
    // Once another runner has claimed the attempt, this one has nothing to say about it.
    const where: Where = {
      id,
      workspace_id,
      digest,
      action: action.id,
      attempt,
      ...claimableBy(report.runner_id),
    };

    let error: OperationError;
    if (outcome.type === 'result') {
      const result = validateValue(action.output_schema, outcome.result, 'result');
      if (result.ok) {
        const moved = await this.journal.move(
          'succeed',
          where,
          { result: JSON.stringify(result.value) },
          events,
        );
        return moved.length > 0 ? undefined : this.auditAgain(id);
      }
      error = { code: 'invalid_result', message: result.problem };
    } else if (outcome.type === 'failure') {
      error = outcome.error;
    } else {
      error = {
        code: 'protocol_violation',
        message: 'The Action asked for a person, which is not supported.',
      };
    }
    const row = await this.db.operation.findFirst({ where });
    if (row) await this.fail(row, where, error, report.wrote, events);
    else await this.audit.append(events);
  }

  /** Ends an attempt that brought no result. `where` holds what must still be true of the row. */
  async fail(
    row: Row,
    where: Where,
    error: OperationError,
    wrote: boolean,
    trail: AuditEvent[] = [],
  ): Promise<void> {
    const { effect } = actionOf(await this.assistants.release(row.workspace_id, row.digest), row.action);
    if (!wrote && error.code === 'attempt_lost' && row.losses < MOST_LOSSES) {
      const again = {
        attempt: row.attempt + 1,
        losses: row.losses + 1,
        claimed_by: null,
        due_at: this.dispatcher.dueAt(),
      };
      const [next] = await this.journal.move('retry', where, again, trail);
      if (next) await this.dispatcher.dispatch(next, 0);
      return;
    }
    const moved = await this.journal.move(
      wrote && effect === 'mutating' ? 'doubt' : 'fail',
      where,
      failure(error),
      trail,
    );
    if (moved.length === 0) await this.auditAgain(row.id);
  }

  /** A report comes twice when a Controller died while handling it, perhaps between the journal and the audit log. */
  private async auditAgain(id: string): Promise<void> {
    const ended = await this.db.operation.findMany({
      where: { id, status: { in: ['succeeded', 'failed', 'uncertain'] } },
    });
    await this.audit.append(ended.map(statusEvent));
  }
}
