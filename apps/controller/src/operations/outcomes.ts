import { Injectable } from '@nestjs/common';
import {
  type ActionContract,
  type AttemptReport,
  type AuditEvent,
  type HumanRequest,
  LIVE_STATUSES,
  type OperationError,
} from '@tokenward/contracts';
import { Database, type Operation as Row } from '@tokenward/database';
import { requestProblem, validateValue } from '@tokenward/schemas';
import { actionOf, Assistants, type Release } from '../assistants/assistants.js';
import { AuditLog } from '../audit/audit-log.js';
import { Credentials } from '../integrations/credentials.js';
import { Settings } from '../settings.js';
import { answersOf, credentialsOf } from './columns.js';
import { Dispatcher } from './dispatcher.js';
import { failure, Journal, statusEvent, type Where } from './journal.js';
import { recovery } from './recovery.js';
import { Settlements } from './settlements.js';

/** The last step of every attempt: decides what its end means for the operation. */
@Injectable()
export class Outcomes {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly assistants: Assistants,
    private readonly credentials: Credentials,
    private readonly audit: AuditLog,
    private readonly journal: Journal,
    private readonly dispatcher: Dispatcher,
    private readonly settlements: Settlements,
  ) {}

  async receive(report: AttemptReport): Promise<void> {
    const { workspace_id, digest, operation_id: id, attempt, outcome, wrote, events: trail } = report;
    const release = await this.assistants.release(workspace_id, digest);
    const action = actionOf(release, report.action);
    // Only the runner that holds the claim may speak for an attempt that is claimed, or that is over.
    const where: Where = {
      id,
      workspace_id,
      digest,
      action: action.id,
      attempt,
      OR: [{ claimed_by: null, status: { in: [...LIVE_STATUSES] } }, { claimed_by: report.runner_id }],
    };
    const fail = (error: OperationError): Promise<void> => this.fail(where, error, wrote, trail);

    switch (outcome.type) {
      case 'result': {
        const result = validateValue(action.output_schema, outcome.result, 'result');
        if (!result.ok) return fail({ code: 'invalid_result', message: result.problem });
        const row = await this.journal.succeed(report, result.value);
        if (row?.caller_kind === 'verifier') await this.settlements.apply(row, result.value);
        return row ? undefined : this.auditAgain(id);
      }
      case 'request': {
        const problem = await this.suspend(where, outcome.request, release, action, trail);
        return problem === undefined
          ? undefined
          : fail({ code: 'protocol_violation', message: `The Action's request was refused: ${problem}.` });
      }
      case 'stored_input_rejected':
        await this.forget(where, outcome.stored_input);
        return fail({
          code: 'stored_input_rejected',
          message: `The provider refused the Stored Input ${outcome.stored_input}. The next call asks for it again.`,
        });
      case 'failure':
        return fail(outcome.error);
    }
  }

  /** Ends an attempt that brought no result, if its row still matches `where`. */
  async fail(where: Where, error: OperationError, wrote: boolean, trail: AuditEvent[]): Promise<void> {
    const row = await this.db.operation.findFirst({ where });
    if (!row) return this.audit.append(trail);
    const action = actionOf(await this.assistants.release(row.workspace_id, row.digest), row.action);
    const plan = recovery(row, action, { code: error.code, wrote }, Date.now());
    // An unkeyed write or a cancellation may come between the reading and the move.
    const unchanged = { AND: [where, { repeatable: row.repeatable }] };
    if (plan.next === 'retry') {
      const due_at = this.dispatcher.dueAt(plan.latest);
      const again = {
        attempt: row.attempt + 1,
        retries: row.retries + 1,
        claimed_by: null,
        written: plan.written,
        due_at,
      };
      const [next] = await this.journal.move('retry', unchanged, again, {
        trail,
        details: { after: error.code },
      });
      if (next) await this.dispatcher.dispatch(next);
    } else if ((await this.journal.move(plan.next, unchanged, failure(error), { trail })).length === 0) {
      await this.auditAgain(row.id);
    }
  }

  /** Leaves the operation waiting for a person, or says why it may not. */
  private async suspend(
    where: Where,
    request: HumanRequest,
    release: Release,
    action: ActionContract,
    trail: AuditEvent[],
  ): Promise<string | undefined> {
    const row = await this.db.operation.findFirst({ where });
    if (!row) return 'the attempt is over';
    const problem = whyNoPerson(row) ?? requestProblem(request, action, release, answersOf(row).length);
    if (problem !== undefined) return problem;
    const changes = {
      request: JSON.stringify(request),
      due_at: new Date(Date.now() + this.settings.requestMs),
    };
    const details = { kind: request.kind, fingerprint: request.fingerprint };
    await this.journal.move('suspend', { ...where, claimed_by: null }, changes, { trail, details });
    return undefined;
  }

  /** Clears the value that this attempt used, and not one that a person has entered since. */
  private async forget(where: Where, name: string): Promise<void> {
    const row = await this.db.operation.findFirst({ where });
    const id = row && new Map(Object.entries(credentialsOf(row).stored_inputs)).get(name);
    if (row && id)
      await this.credentials.clear(
        row.workspace_id,
        { assistant: row.assistant, name, id },
        { rejected_in: row.id },
      );
  }

  /** A report comes twice when a Controller died while handling it, perhaps between the journal and the audit log. */
  private async auditAgain(id: string): Promise<void> {
    const ended = await this.db.operation.findMany({
      where: { id, status: { in: ['succeeded', 'failed', 'uncertain'] } },
    });
    await this.audit.append(ended.map((row) => statusEvent(row)));
  }
}

function whyNoPerson({ caller_kind, written }: Row): string | undefined {
  if (caller_kind === 'verifier') return 'a verifier asks a person for nothing';
  return written ? 'an earlier attempt has already written' : undefined;
}
