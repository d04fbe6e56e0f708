import { Injectable } from '@nestjs/common';
import { by, type JsonObject } from '@tokenward/contracts';
import { canonicalJson, resolvePointer, validateValue } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { Assistants } from '../assistants/assistants.service.js';
import { actionOf } from '../assistants/release.js';
import { Credentials } from '../connections/credentials.service.js';
import { credentialsFor, unconnected } from '../connections/holdings.js';
import { People } from '../identity/people.service.js';
import type { PersonCaller } from '../platform/http/caller.js';
import { isWithheld } from './access.js';
import { Journal } from './journal.service.js';
import type { Operation } from './operation.js';
import { OperationsRepository } from './operations.repository.js';
import type { Settlement } from './operations.schema.js';
import { notTheirs } from './visibility.service.js';

/** Settles uncertain operations: by the Action's verifier, or else by a person. */
@Injectable()
export class Settlements {
  constructor(
    private readonly people: People,
    private readonly assistants: Assistants,
    private readonly credentials: Credentials,
    private readonly operations: OperationsRepository,
    private readonly journal: Journal,
  ) {}

  /** Runs the verifier as an operation of its own, whose caller is the uncertain one. */
  async askVerifier(operation: Operation): Promise<void> {
    const { id, workspace_id, assistant, digest, person_id } = operation;
    const release = await this.assistants.find(workspace_id, assistant);
    // Code that is no longer installed gets no credential.
    const verifier = release?.digest === digest && actionOf(release, operation.action).verifier;
    if (!release || !verifier || (await this.operations.isPaused(id))) return;

    const action = actionOf(release, verifier.action);
    const bound = Object.entries(verifier.input).map(([name, from]) => [
      name,
      from.source === 'input' ? resolvePointer(JSON.parse(operation.input), from.pointer) : id,
    ]);
    const input = validateValue(action.input_schema, Object.fromEntries(bound), 'input');
    const credentials = credentialsFor(
      release.manifest,
      action,
      await this.credentials.holdings(release, person_id),
    );
    // Asked about another account, a verifier would truly say that nothing occurred.
    const moved = operation.credentials.some((used) =>
      credentials.some(
        ({ kind, name, credential_id: now }) =>
          kind === used.kind && name === used.name && used.credential_id && now !== used.credential_id,
      ),
    );
    // Its input and result are as private as those of the operation that it verifies, or it does not run.
    const isAsPrivate = credentials.some(({ personal }) => personal) === operation.personal;
    if (!input.ok || moved || !isAsPrivate || unconnected(credentials)) return;
    await this.journal.open({
      ...{ workspace_id, caller_id: id, caller_kind: 'verifier', caller_name: operation.action, person_id },
      ...{ assistant, digest, action: action.id, input: canonicalJson(input.value), credentials },
    });
  }

  /** Takes a verifier's result. An inconclusive one leaves the operation for the next try, or for a person. */
  async takeFinding(check: Operation, finding: JsonObject): Promise<void> {
    const operation = await this.operations.find(check.caller_id);
    const action = operation && (await this.#actionOf(operation));
    if (!operation || !action?.verifier) return;
    const outcome = resolvePointer(finding, action.verifier.outcome);
    const result = validateValue(
      action.output_schema,
      resolvePointer(finding, action.verifier.result),
      'result',
    );
    const settled = { type: 'settled', details: { verified_by: check.id } } as const;
    if (outcome === 'not_occurred') await this.journal.apply(operation, { ...settled, occurred: false });
    if (outcome === 'occurred' && result.ok)
      await this.journal.apply(operation, { ...settled, occurred: true, result: result.value });
  }

  async settleByHand(
    person: PersonCaller,
    known: Operation,
    { outcome, result }: Settlement,
  ): Promise<Operation> {
    // Once its person has left, an owner is all who is there to settle it.
    if (isWithheld(person, known) && (await this.people.isIn(known.workspace_id, known.person_id ?? '')))
      throw notTheirs();
    const checked = result && validateValue((await this.#actionOf(known)).output_schema, result, 'result');
    if (checked && !checked.ok) throw new Problem('invalid_request', checked.problem);
    const settled = { occurred: outcome === 'occurred', result: checked?.value, details: by(person) };
    const { operation, change } = await this.journal.apply(known, { type: 'settled', ...settled });
    if (change) return operation;
    if (operation.status !== 'uncertain')
      throw new Problem('not_uncertain', 'Only an uncertain operation can be settled.');
    const retry_after = Math.max(1, Math.ceil((Number(operation.attempt_ends_at) - Date.now()) / 1000));
    throw new Problem(
      'too_early',
      `The write may still be on its way. Look again in ${retry_after} seconds.`,
      { retry_after },
    );
  }

  async #actionOf(operation: Operation) {
    return actionOf(await this.assistants.release(operation), operation.action);
  }
}
