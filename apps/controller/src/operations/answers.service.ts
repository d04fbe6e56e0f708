import { Injectable } from '@nestjs/common';
import type { Answer, RequestKind } from '@tokenward/contracts';
import { answerProblem } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { Assistants } from '../assistants/assistants.service.js';
import { actionOf, type Release } from '../assistants/release.js';
import { Credentials } from '../connections/credentials.service.js';
import { credentialsFor } from '../connections/holdings.js';
import { type Factor, FACTORS, Proofs } from '../identity/proofs.service.js';
import type { PersonCaller } from '../platform/http/caller.js';
import type { OperationEvent } from './events.js';
import { Journal } from './journal.service.js';
import { type Operation, requestOf } from './operation.js';
import type { Response } from './operations.schema.js';

const FACTOR_OF: Partial<Record<RequestKind, Factor>> = {
  'auth:password': 'password',
  'auth:totp': 'totp',
  'auth:passkey': 'passkey',
};

const notWaiting = (why = 'It may have been answered, or have expired.'): Problem =>
  new Problem('not_waiting', `The operation is not waiting on this request. ${why}`);

/** Takes a person's response to a request, and resumes or ends the operation. */
@Injectable()
export class Answers {
  constructor(
    private readonly assistants: Assistants,
    private readonly credentials: Credentials,
    private readonly proofs: Proofs,
    private readonly journal: Journal,
  ) {}

  async respond(person: PersonCaller, operation: Operation, response: Response): Promise<Operation> {
    const request = pending(operation);
    if (response.fingerprint !== request.fingerprint) throw notWaiting();
    const factor = FACTOR_OF[request.kind];
    const member = factor ? FACTORS[factor].member : 'value';
    if (response[response.deny ? 'deny' : member] === undefined || Object.keys(response).length !== 2)
      throw new Problem(
        'invalid_request',
        `This request takes fingerprint and either ${member} or deny, and nothing else.`,
      );
    const { attempt } = operation;
    if (response.deny) return this.#apply(operation, { type: 'denied', attempt, person }, 'denied');

    const value = factor ? true : (response.value as Answer['value']);
    const problem = answerProblem(request, value);
    if (problem) throw new Problem('invalid_request', problem);
    if (factor) await this.proofs.require(person, factor, response, operation);

    const release = await this.assistants.release(operation.workspace_id, operation.digest);
    const answered = {
      type: 'answered',
      attempt,
      person,
      credentials: await this.#credentials(operation, release),
    } as const;
    const stored = 'stored_input' in request && request.stored_input;
    if (!stored) return this.#apply(operation, { ...answered, value }, 'queued');

    // Only the answer that won may replace the vault's value. If that fails, the next attempt asks again.
    let next = await this.#apply(operation, answered, 'queued');
    try {
      await this.credentials.store(person, release, stored, String(value));
    } finally {
      const credentials = await this.#credentials(operation, release);
      next = (await this.journal.apply(next, { type: 'stored', attempt: next.attempt, credentials }))
        .operation;
    }
    return next;
  }

  challenge(person: PersonCaller, operation: Operation): Promise<object> {
    if (pending(operation).kind !== 'auth:passkey')
      throw new Problem('invalid_request', 'This request does not take a passkey.');
    return this.proofs.challenge(person, operation);
  }

  async #apply(known: Operation, event: OperationEvent, expected: Operation['status']): Promise<Operation> {
    const { operation, change } = await this.journal.apply(known, event);
    if (!change || operation.status !== expected) throw notWaiting(operation.error_message ?? undefined);
    return operation;
  }

  /** Its own connections, and the Stored Inputs as they are now: one may have been entered or cleared while it waited. */
  async #credentials(operation: Operation, release: Release): Promise<Operation['credentials']> {
    const now = credentialsFor(
      release.manifest,
      actionOf(release, operation.action),
      await this.credentials.holdings(release),
    );
    return [
      ...operation.credentials.filter(({ kind }) => kind === 'connection'),
      ...now.filter(({ kind }) => kind === 'stored_input'),
    ];
  }
}

function pending(operation: Operation) {
  const row = requestOf(operation);
  if (!row || Number(row.expires_at) <= Date.now()) throw notWaiting();
  return row.request;
}
