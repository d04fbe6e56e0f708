import { Injectable } from '@nestjs/common';
import {
  type Answer,
  type Authorization,
  AUTHORIZATIONS,
  isAuthorization,
  SHARED,
} from '@tokenward/contracts';
import { answerProblem } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { Assistants } from '../assistants/assistants.service.js';
import { actionOf, type Release } from '../assistants/release.js';
import { Credentials } from '../connections/credentials.service.js';
import { credentialsFor, isSamePlace } from '../connections/holdings.js';
import { StoredInputs } from '../connections/stored-inputs.service.js';
import { factorOf, FACTORS, type FirstFactor, noPassword, Proofs } from '../identity/proofs.service.js';
import type { Flow } from '../identity/sso.schema.js';
import type { PersonCaller } from '../platform/http/caller.js';
import { Rules } from '../rules/rules.service.js';
import { isOwnInput } from './access.js';
import type { OperationEvent } from './events.js';
import { Journal } from './journal.service.js';
import { idOf, type Operation, requestOf } from './operation.js';
import type { Response } from './operations.schema.js';
import { Visibility } from './visibility.service.js';

const notWaiting = (why = 'It may have been answered, or have expired.'): Problem =>
  new Problem('not_waiting', `The operation is not waiting on this request. ${why}`);

function memberFor(kind: string, first: FirstFactor): keyof Response {
  const factor = factorOf(kind, first);
  return factor ? FACTORS[factor].member : 'value';
}

/** Takes a person's response to a request, and resumes or ends the operation. */
@Injectable()
export class Answers {
  constructor(
    private readonly assistants: Assistants,
    private readonly credentials: Credentials,
    private readonly storedInputs: StoredInputs,
    private readonly visibility: Visibility,
    private readonly proofs: Proofs,
    private readonly rules: Rules,
    private readonly journal: Journal,
  ) {}

  async respond(person: PersonCaller, operation: Operation, response: Response): Promise<Operation> {
    await this.visibility.requireAnswerer(person, operation, response.deny);
    const request = pending(operation);
    if (response.fingerprint !== request.fingerprint) throw notWaiting();
    const release = await this.assistants.release(operation);
    const first = await this.proofs.firstFactor(person);
    const kinds = response.deny ? [request.kind] : passing(request, release, first);
    if (first === 'sign_in' && response.password !== undefined) throw noPassword();
    const memberOf = (kind: string) => memberFor(kind, first);
    const given = kinds.find((kind) => response[memberOf(kind)] !== undefined);
    const extras = 'plan' in request ? ['skip', 'rules'] : [];
    const allowed = [
      'fingerprint',
      ...(response.deny ? ['deny', 'reason'] : given ? [memberOf(given), ...extras] : []),
    ];
    if (allowed.length === 1 || Object.keys(response).some((member) => !allowed.includes(member))) {
      const either = [[...new Set(kinds.map(memberOf))].join(' or '), ...extras].join(', with ');
      throw new Problem(
        'invalid_request',
        `This request takes fingerprint and either ${either}, or deny, with reason; and nothing else.`,
      );
    }
    const { attempt } = operation;
    if (!given || response.deny)
      return this.#apply(operation, { type: 'denied', attempt, person, reason: response.reason?.trim() });

    const factor = factorOf(given, first);
    const value = factor ? true : (response.value as Answer['value']);
    const problem =
      'plan' in request ? planProblem(operation, response, value) : answerProblem(request, value);
    if (problem)
      throw new Problem('invalid_request', problem, 'plan' in request ? {} : { pointer: '/value' });
    const rules = await this.rules.check(person, response.rules ?? [], given as Authorization);
    if (factor) await this.proofs.require(person, factor, response, operation);

    const { skip } = response;
    const answered = {
      type: 'answered',
      attempt,
      person,
      skip,
      credentials: await this.#credentials(operation, release),
    } as const;
    const stored = 'stored_input' in request && request.stored_input;
    if (!stored) {
      const next = await this.#apply(operation, { ...answered, value });
      await this.rules.add(person, rules);
      return next;
    }

    // Only the answer that won may replace the vault's value. If that fails, the next attempt asks again.
    let next = await this.#apply(operation, answered);
    try {
      const owner = isOwnInput(operation, stored) ? person.id : SHARED;
      await this.storedInputs.store(person, release, stored, owner, String(value));
    } finally {
      const credentials = await this.#credentials(operation, release);
      next = (await this.journal.apply(next, { type: 'stored', attempt: next.attempt, credentials }))
        .operation;
    }
    return next;
  }

  async challenge(person: PersonCaller, operation: Operation): Promise<object> {
    await this.#requireTaken(person, operation, 'passkey');
    return this.proofs.challenge(person, operation);
  }

  async beginSignIn(person: PersonCaller, operation: Operation): Promise<Flow> {
    await this.#requireTaken(person, operation, 'sign_in');
    return this.proofs.beginSignIn(person, operation);
  }

  async #requireTaken(
    person: PersonCaller,
    operation: Operation,
    factor: 'passkey' | 'sign_in',
  ): Promise<void> {
    await this.visibility.requireAnswerer(person, operation);
    const release = await this.assistants.release(operation);
    const first = await this.proofs.firstFactor(person);
    if (!passing(pending(operation), release, first).some((kind) => factorOf(kind, first) === factor))
      throw new Problem('invalid_request', `This request does not take ${FACTORS[factor].name}.`);
  }

  async #apply(known: Operation, event: OperationEvent): Promise<Operation> {
    const { operation, change } = await this.journal.apply(known, event);
    if (!change || (event.type === 'answered' && operation.status !== 'queued'))
      throw notWaiting(operation.error_message ?? undefined);
    return operation;
  }

  /**
   * Its own connections, and the Stored Inputs as they are now: one may have been entered or cleared while it waited.
   * Once it has a plan it keeps those that it had, or the plan could be sent to another account.
   */
  async #credentials(operation: Operation, release: Release): Promise<Operation['credentials']> {
    const now = credentialsFor(
      release.manifest,
      actionOf(release, operation.action),
      await this.credentials.holdings(release, operation.person_id),
    );
    return operation.credentials.map((own) => {
      const stays = own.kind === 'connection' || (own.credential_id && operation.calls.length > 0);
      return stays ? own : (now.find((other) => isSamePlace(own, other)) ?? own);
    });
  }
}

/** The kinds of answer that a request takes. In format 2 a stronger factor also passes. */
function passing(request: ReturnType<typeof pending>, { contract }: Release, first: FirstFactor): string[] {
  const { kind } = request;
  if (isAuthorization(kind) && contract.version === 2)
    return AUTHORIZATIONS.slice(AUTHORIZATIONS.indexOf(kind));
  if (kind !== 'auth:password' || first === 'password') return [kind];
  // In a plan it is the catalog that asks for the password, and not the Action.
  if ('plan' in request) return [kind, 'auth:passkey'];
  throw new Problem(
    'no_password',
    'This format 1 Action takes a password and nothing else, and you have none. Someone who has one must answer.',
  );
}

function planProblem({ calls }: Operation, { skip = [] }: Response, value: unknown): string | undefined {
  if (value !== true) return 'The answer must be true.';
  const held = new Set(calls.flatMap((call) => (call.state === 'held' ? idOf(call) : [])));
  const stranger = skip.find((id) => !held.has(id));
  return stranger === undefined ? undefined : `The plan has no write ${JSON.stringify(stranger)}.`;
}

function pending(operation: Operation) {
  const row = requestOf(operation);
  if (!row || Number(row.expires_at) <= Date.now()) throw notWaiting();
  return row.request;
}
