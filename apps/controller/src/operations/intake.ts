import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { type ActionContract, auditEvent, isAuthorization, LIVE_STATUSES } from '@tokenward/contracts';
import { Database, type Operation as Row } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import { canonicalJson, validateValue } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { actionOf, Assistants } from '../assistants/assistants.js';
import { AuditLog } from '../audit/audit-log.js';
import { Files } from '../files/files.js';
import { type Caller, mayCall } from '../http/caller.js';
import { Credentials } from '../integrations/credentials.js';
import { Settings } from '../settings.js';
import { inputOf } from './columns.js';
import { Dispatcher } from './dispatcher.js';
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

/** How a repeated call is known. */
interface Repeats {
  idempotency_key?: string;
  /** For a model, which sends no key: the same call is the same operation while that needs a person or is uncertain. */
  joinRepeats?: boolean;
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
    const { idempotency_key, joinRepeats } = repeats;
    if (!mayCall(caller, assistant, action))
      throw new Problem('forbidden', `This key may not call ${assistant}/${action}.`);
    const origin = { workspace_id, caller_id: caller.id, idempotency_key };
    const earlier = idempotency_key !== undefined && (await this.db.operation.findFirst({ where: origin }));
    if (earlier) return sameCall(earlier, call);

    const release = await this.assistants.installed(workspace_id, assistant);
    const contract = actionOf(release, action);
    const input = validateValue(contract.input_schema, call.input, 'input');
    if (!input.ok) throw new Problem('invalid_input', input.problem);
    const identity = { ...origin, assistant, action, input: canonicalJson(input.value) };
    const twin = joinRepeats && (await this.unfinished(identity, contract));
    if (twin) return twin;

    const credentials = await this.credentials.pin(release, contract);
    if (caller.kind === 'agent' && (await this.queues.count(caller.id, 60)) > caller.rateLimit) {
      throw new Problem('rate_limited', `This key may start ${caller.rateLimit} operations a minute.`, {
        retry_after: 60,
      });
    }
    const [parameter] = contract.input_files;
    const file = parameter && (await this.files.use(caller, workspace_id, String(input.value[parameter])));
    const backlog = await this.db.operation.count({
      where: { workspace_id, status: { in: [...LIVE_STATUSES, 'waiting'] } },
    });
    if (backlog >= this.settings.queueLimit) {
      throw new Problem('queue_full', 'This workspace has too many operations under way.', {
        retry_after: 1,
      });
    }

    const draft: Draft = {
      ...identity,
      caller_kind: caller.kind,
      caller_name: caller.kind === 'agent' ? caller.name : caller.email,
      digest: release.digest,
      file: file ? JSON.stringify(file) : null,
      credentials: JSON.stringify(credentials),
    };
    return (
      (await this.open(draft, backlog)) ??
      sameCall(await this.db.operation.findFirstOrThrow({ where: origin }), call)
    );
  }

  /** Journals and queues an operation, unless its caller has used the idempotency key already. */
  async open(draft: Draft, backlog = 0): Promise<Row | undefined> {
    const [row] = await this.db.operation.createManyAndReturn({
      data: { ...draft, id: randomUUID(), status: 'queued', attempt: 1, due_at: this.dispatcher.dueAt() },
      skipDuplicates: true,
    });
    if (!row) return undefined;
    const { workspace_id, caller_id: actor, assistant, action, digest } = row;
    await Promise.all([
      this.audit.append([
        auditEvent(workspace_id, 'operation.accepted', { actor, assistant, action, digest }, row.id),
      ]),
      this.dispatcher.dispatch(row, backlog),
    ]);
    return row;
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
