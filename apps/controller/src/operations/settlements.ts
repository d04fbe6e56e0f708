import { Injectable } from '@nestjs/common';
import type { Json, JsonObject } from '@tokenward/contracts';
import { Database, type Operation as Row } from '@tokenward/database';
import { canonicalJson, resolvePointer, validateValue } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { actionOf, Assistants } from '../assistants/assistants.js';
import { Credentials, sameAccounts } from '../integrations/credentials.js';
import { credentialsOf, inputOf } from './columns.js';
import { Dispatcher } from './dispatcher.js';
import { Intake } from './intake.js';
import { failure, Journal } from './journal.js';
import type { Settlement } from './operations.api.js';

const MOST_VERIFICATIONS = 3;

/** Settles uncertain operations: by the Action's verifier, or else by a person. */
@Injectable()
export class Settlements {
  constructor(
    private readonly db: Database,
    private readonly assistants: Assistants,
    private readonly credentials: Credentials,
    private readonly journal: Journal,
    private readonly dispatcher: Dispatcher,
    private readonly intake: Intake,
  ) {}

  /** Runs the verifier, as an operation of its own, for an uncertain operation that can send nothing more. */
  async verify(row: Row): Promise<void> {
    const { id, workspace_id, assistant, digest, verifications } = row;
    const installed = await this.assistants.find(workspace_id, assistant);
    // Code that is no longer installed gets no credential.
    const verifier = installed?.digest === digest ? actionOf(installed, row.action).verifier : undefined;
    const again = verifier !== undefined && verifications + 1 < MOST_VERIFICATIONS;
    const { count } = await this.db.operation.updateMany({
      where: { id, status: 'uncertain', verifications },
      data: { verifications: verifications + 1, due_at: again ? this.dispatcher.dueAt() : null },
    });
    if (count === 0 || !installed || !verifier) return;

    const action = actionOf(installed, verifier.action);
    const bound = Object.entries(verifier.input).map(([name, from]) => [
      name,
      from.source === 'input' ? resolvePointer(inputOf(row), from.pointer) : id,
    ]);
    const input = validateValue(action.input_schema, Object.fromEntries(bound), 'input');
    const now = await this.credentials.pinIfConnected(installed, action);
    // Asked about another account, a verifier would truly say that nothing occurred.
    if (!input.ok || !now || !sameAccounts(credentialsOf(row), now)) return;
    await this.intake.open({
      workspace_id,
      caller_id: id,
      caller_kind: 'verifier',
      caller_name: row.action,
      assistant,
      digest,
      action: action.id,
      input: canonicalJson(input.value),
      file: null,
      credentials: JSON.stringify(now),
    });
  }

  /** Takes a verifier's word. An inconclusive one leaves the operation for the next try, or for a person. */
  async apply(check: Row, found: JsonObject): Promise<void> {
    const row = await this.db.operation.findUniqueOrThrow({ where: { id: check.caller_id } });
    const { verifier, output_schema } = actionOf(
      await this.assistants.release(row.workspace_id, row.digest),
      row.action,
    );
    if (!verifier) return;
    const outcome = resolvePointer(found, verifier.outcome);
    const result = validateValue(output_schema, resolvePointer(found, verifier.result), 'result');
    if (outcome === 'not_occurred') await this.settle(row, outcome, undefined, { verified_by: check.id });
    if (outcome === 'occurred' && result.ok)
      await this.settle(row, outcome, result.value, { verified_by: check.id });
  }

  async settleByHand(row: Row, { outcome, result }: Settlement, actor: string): Promise<Row> {
    const early = row.status === 'uncertain' && row.verifications === 0 ? Number(row.due_at) - Date.now() : 0;
    if (outcome === 'not_occurred' && early > 0) {
      const retry_after = Math.ceil(early / 1000);
      throw new Problem(
        'too_early',
        `The write may still be on its way. Look again in ${retry_after} seconds.`,
        { retry_after },
      );
    }
    const { output_schema } = actionOf(
      await this.assistants.release(row.workspace_id, row.digest),
      row.action,
    );
    const checked = result && validateValue(output_schema, result, 'result');
    if (checked && !checked.ok) throw new Problem('invalid_request', checked.problem);
    const settled = await this.settle(row, outcome, checked?.value, { actor });
    if (!settled) throw new Problem('not_uncertain', 'Only an uncertain operation can be settled.');
    return settled;
  }

  private async settle(
    { id }: Row,
    outcome: Settlement['outcome'],
    result: Json | undefined,
    details: JsonObject,
  ): Promise<Row | undefined> {
    const where = { id, status: 'uncertain' } as const;
    const [row] = await (outcome === 'occurred'
      ? this.journal.move('succeed', where, { result: JSON.stringify(result) }, { details })
      : this.journal.move(
          'fail',
          where,
          failure({ code: 'not_occurred', message: 'The write did not happen. It is safe to call again.' }),
          { details },
        ));
    return row;
  }
}
