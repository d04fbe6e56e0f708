import { Injectable } from '@nestjs/common';
import { type Answer, auditEvent, type Credentials as Pinned, type HumanRequest } from '@tokenward/contracts';
import { Database, type Operation as Row } from '@tokenward/database';
import { answerProblem } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { actionOf, Assistants, type Release } from '../assistants/assistants.js';
import { AuditLog } from '../audit/audit-log.js';
import { stableId } from '../audit/chain.js';
import { Factors } from '../factors/factors.js';
import type { PersonCaller } from '../http/caller.js';
import { Credentials, sameAccounts } from '../integrations/credentials.js';
import { answersOf, credentialsOf, requestOf } from './columns.js';
import { Dispatcher } from './dispatcher.js';
import { failure, Journal } from './journal.js';
import type { Response } from './operations.api.js';

/** The member of a response that each factor takes. No other will do, so none can stand in for a stronger one. */
const PROOFS = { 'auth:password': 'password', 'auth:totp': 'code', 'auth:passkey': 'assertion' } as const;

const notWaiting = (): Problem =>
  new Problem(
    'not_waiting',
    'The operation is not waiting on this request. It may have been answered, or have expired.',
  );

/** Takes a person's response to a request, and resumes or ends the operation. */
@Injectable()
export class Answers {
  constructor(
    private readonly db: Database,
    private readonly assistants: Assistants,
    private readonly credentials: Credentials,
    private readonly factors: Factors,
    private readonly audit: AuditLog,
    private readonly journal: Journal,
    private readonly dispatcher: Dispatcher,
  ) {}

  async respond(person: PersonCaller, row: Row, response: Response): Promise<Row> {
    const request = pending(row);
    const { kind, ordinal, fingerprint } = request;
    if (response.fingerprint !== fingerprint) throw notWaiting();
    const member = response.deny ? 'deny' : kind in PROOFS ? PROOFS[kind as keyof typeof PROOFS] : 'value';
    if (response[member] === undefined || Object.keys(response).length !== 2) {
      throw new Problem(
        'invalid_request',
        `This request takes fingerprint and either ${member === 'deny' ? 'an answer' : member} or deny, and nothing else.`,
      );
    }
    // The attempt's number makes an answer single-use: the first to move the row changes it.
    const where = () => ({ id: row.id, attempt: row.attempt, due_at: { gt: new Date() } });
    const audited = { details: { actor: person.id, kind, fingerprint } };
    if (member === 'deny') {
      return won(
        await this.journal.move(
          'deny',
          where(),
          failure({ code: 'denied', message: 'A person said no.' }),
          audited,
        ),
      );
    }

    const value = member === 'value' ? (response.value as Answer['value']) : true;
    const problem = answerProblem(request, value);
    if (problem) throw new Problem('invalid_request', problem);
    const [release, pinned] = await this.standing(row);
    if (member !== 'value') await this.factors.prove(person, response, purposeOf(row));

    // Audit comes first: once the row has moved, the write can happen whatever becomes of this process.
    const answered = auditEvent(row.workspace_id, 'request.answered', audited.details, row.id);
    await this.audit.append([{ ...answered, id: stableId(row.id, row.attempt, person.id) }]);

    const stored = 'stored_input' in request ? request.stored_input : undefined;
    const changes = {
      attempt: row.attempt + 1,
      due_at: this.dispatcher.dueAt(),
      credentials: JSON.stringify(pinned),
      // A Stored Input goes to the vault, and never into the journal.
      ...(stored === undefined && {
        answers: JSON.stringify([...answersOf(row), { kind, ordinal, fingerprint, value }]),
      }),
    };
    let next = won(await this.journal.move('resume', where(), changes, audited));
    try {
      if (stored !== undefined) {
        pinned.stored_inputs[stored] = await this.credentials.store(
          release,
          stored,
          String(value),
          person.id,
        );
        next = await this.db.operation.update({
          where: { id: row.id },
          data: { credentials: JSON.stringify(pinned) },
        });
      }
    } finally {
      // If the value could not be sealed, the Action asks again.
      await this.dispatcher.dispatch(next);
    }
    return next;
  }

  /** The options for the browser's passkey prompt, good for this request alone. */
  challenge(person: PersonCaller, row: Row): Promise<object> {
    if (pending(row).kind !== 'auth:passkey')
      throw new Problem('invalid_request', 'This request does not take a passkey.');
    return this.factors.challenge(person, purposeOf(row));
  }

  /** Checks again all that the operation was accepted on, as it may have waited long, and cancels it if any is gone. */
  private async standing(row: Row): Promise<[Release, Pinned]> {
    const { workspace_id, caller_id: id } = row;
    const callers = await (row.caller_kind === 'agent'
      ? this.db.agentKey.count({
          where: { id, revoked_at: null, OR: [{ expires_at: null }, { expires_at: { gt: new Date() } }] },
        })
      : this.db.membership.count({ where: { workspace_id, person_id: id } }));
    const release = await this.assistants.find(workspace_id, row.assistant);
    if (callers > 0 && release?.digest === row.digest) {
      const pinned = await this.credentials.pinIfConnected(release, actionOf(release, row.action));
      if (pinned && sameAccounts(credentialsOf(row), pinned, ['connections'])) return [release, pinned];
    }
    const why = 'Its caller, its Assistant or its connection has changed since it began.';
    await this.journal.cancel({ id: row.id }, why);
    throw new Problem('not_waiting', `The operation was cancelled. ${why}`);
  }
}

function pending(row: Row): HumanRequest {
  const request = requestOf(row);
  if (!request || Number(row.due_at) <= Date.now()) throw notWaiting();
  return request;
}

function won([row]: Row[]): Row {
  if (!row) throw notWaiting();
  return row;
}

const purposeOf = ({ workspace_id, id, attempt }: Row) => ({ workspace_id, operation_id: id, attempt });
