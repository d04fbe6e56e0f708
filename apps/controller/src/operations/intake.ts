import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { type ActionContract, isAuthorization, LIVE_STATUSES } from '@tokenward/contracts';
import { Database, type Operation as Row } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import { canonicalJson, validateValue } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { actionOf, Assistants, notInstalled } from '../assistants/assistants.js';
import { AuditLog } from '../audit/audit-log.js';
import { Files } from '../files/files.js';
import { type Caller, mayCall } from '../http/caller.js';
import { Credentials, type Usable } from '../integrations/credentials.js';
import { Settings } from '../settings.js';
import { inputOf } from './columns.js';
import { Dispatcher } from './dispatcher.js';
import { acceptedEvent } from './journal.js';
import type { NewOperation } from './operations.api.js';

type Draft = Pick<
  Row,
  | 'workspace_id'
  | 'caller_id'
  | 'caller_kind'
  | 'caller_name'
  | 'assistant'
  | 'action'
  | 'digest'
  | 'input'
  | 'file'
  | 'credentials'
> & {
  idempotency_key?: string;
};

interface Standing extends Usable {
  digest: string;
  /** How many operations the workspace has under way. */
  backlog: number;
}

/** How a repeated call is known. */
interface Repeats {
  idempotency_key?: string;
  /** For a model, which sends no key: the same call is the same operation while that needs a person or is uncertain. */
  joinRepeats?: boolean;
  /** An earlier try of this very call was counted against the key's rate limit. */
  counted?: boolean;
}

/** The first step of every call: checks it, journals it and queues its first attempt. */
@Injectable()
export class Intake {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly assistants: Assistants,
    private readonly credentials: Credentials,
    private readonly files: Files,
    private readonly audit: AuditLog,
    private readonly dispatcher: Dispatcher,
  ) {}

  async accept(caller: Caller, workspace_id: string, call: NewOperation, repeats: Repeats): Promise<Row> {
    const { assistant, action } = call;
    const { idempotency_key, joinRepeats, counted } = repeats;
    if (!mayCall(caller, assistant, action))
      throw new Problem('forbidden', `This key may not call ${assistant}/${action}.`);
    const origin = { workspace_id, caller_id: caller.id, idempotency_key };
    const earlier = idempotency_key !== undefined && (await this.db.operation.findFirst({ where: origin }));
    if (earlier) return sameCall(earlier, call);

    const [standing, lately] = await Promise.all([
      this.standing(workspace_id, assistant),
      caller.kind === 'agent' && !counted ? this.countCall(caller.id) : 0,
    ]);
    if (caller.kind === 'agent' && lately > caller.rateLimit) {
      throw new Problem('rate_limited', `This key may start ${caller.rateLimit} operations a minute.`, {
        retry_after: 60,
      });
    }
    const release = await this.assistants.release(workspace_id, standing.digest);
    const contract = actionOf(release, action);
    const input = validateValue(contract.input_schema, call.input, 'input');
    if (!input.ok) throw new Problem('invalid_input', input.problem);
    const identity = { ...origin, assistant, action, input: canonicalJson(input.value) };
    const twin = joinRepeats && (await this.unfinished(identity, contract));
    if (twin) return twin;

    const credentials = this.credentials.pin(release, contract, standing);
    if (standing.backlog >= this.settings.queueLimit) {
      throw new Problem('queue_full', 'This workspace has too many operations under way.', {
        retry_after: 1,
      });
    }
    const [parameter] = contract.input_files;
    const file = parameter && (await this.files.use(caller, workspace_id, String(input.value[parameter])));

    const draft: Draft = {
      ...identity,
      caller_kind: caller.kind,
      caller_name: caller.kind === 'agent' ? caller.name : caller.email,
      digest: release.digest,
      file: file ? JSON.stringify(file) : null,
      credentials: JSON.stringify(credentials),
    };
    return (
      (await this.open(draft, standing.backlog)) ??
      sameCall(await this.db.operation.findFirstOrThrow({ where: origin }), call)
    );
  }

  /** Journals and queues an operation, unless its caller has used the idempotency key already. */
  async open(draft: Draft, backlog = 0): Promise<Row | undefined> {
    const first = { ...draft, id: randomUUID(), attempt: 1, answers: '[]', due_at: this.dispatcher.dueAt() };
    const inserted = this.db.prepared<Row>`
      INSERT INTO operations (
        id, workspace_id, caller_id, caller_kind, caller_name, idempotency_key, assistant, digest, action, input, file,
        credentials, status, attempt, due_at)
      VALUES (
        ${first.id}, ${draft.workspace_id}, ${draft.caller_id}, ${draft.caller_kind}, ${draft.caller_name},
        ${draft.idempotency_key}, ${draft.assistant}, ${draft.digest}, ${draft.action}, ${draft.input}, ${draft.file},
        ${draft.credentials}, 'queued', ${first.attempt}, ${first.due_at})
      ON CONFLICT (workspace_id, caller_id, idempotency_key) DO NOTHING
      RETURNING *`;
    // The grant is signed while the row is committed, and leaves only once it is.
    const [[row], job] = await Promise.all([inserted, this.dispatcher.jobFor(first)]);
    if (!row) return undefined;
    await this.dispatcher.send(row.id, job, backlog);
    // If this is lost, the operation's next move emits it again.
    this.audit.appendLazily([acceptedEvent(row)]).catch(() => undefined);
    return row;
  }

  /** All that a call depends on, in one query. */
  private async standing(workspace: string, assistant: string): Promise<Standing> {
    const [standing] = await this.db.prepared<Standing>`
      SELECT digest,
        -- The statuses up to 'waiting' are those under way. The ordering makes the planner take their index.
        (SELECT count(*)::int FROM (SELECT FROM operations WHERE workspace_id = a.workspace_id AND status <= 'waiting'
         ORDER BY status LIMIT ${this.settings.queueLimit}) o) AS backlog,
        (SELECT coalesce(json_agg(c), '[]') FROM (SELECT id, provider, requested_scopes, broken FROM connections
         WHERE workspace_id = a.workspace_id AND assistant = a.id) c) AS connections,
        (SELECT coalesce(json_agg(s), '[]') FROM (SELECT id, name, placement FROM stored_inputs
         WHERE workspace_id = a.workspace_id AND assistant = a.id) s) AS "storedInputs"
      FROM assistants a WHERE workspace_id = ${workspace} AND id = ${assistant}`;
    if (!standing) throw notInstalled(assistant);
    return standing;
  }

  private countCall(key: string): Promise<number> {
    return this.queues.count(key, 60).catch(() => {
      throw new Problem('unavailable', 'The queue does not answer.');
    });
  }

  private async unfinished(
    identity: Partial<Draft>,
    { effect, human_requests }: ActionContract,
  ): Promise<Row | null> {
    if (effect === 'read_only' && human_requests.length === 0) return null;
    const onItsWay = human_requests.some(isAuthorization) ? LIVE_STATUSES : [];
    return this.db.operation.findFirst({
      where: { ...identity, status: { in: [...onItsWay, 'waiting', 'uncertain'] } },
    });
  }
}

function sameCall(row: Row, { assistant, action, input }: NewOperation): Row {
  // Compared only as deep as the journaled input goes, since this one has not been validated.
  if (row.assistant === assistant && row.action === action && isDeepStrictEqual(inputOf(row), input))
    return row;
  throw new Problem('idempotency_key_reused', 'This Idempotency-Key was used with another body.');
}
