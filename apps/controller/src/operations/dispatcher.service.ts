import { Injectable } from '@nestjs/common';
import {
  type AttemptGrant,
  authorizationIn,
  type InvocationFrame,
  type InvocationJob,
} from '@tokenward/contracts';
import { Queues } from '@tokenward/queue';
import { sha256 } from '@tokenward/schemas';
import { currentTraceparent, Log } from '@tokenward/service';
import { Settings } from '../platform/settings.js';
import { MARGIN_MS } from './moves.js';
import { accountHolder, answersOf, credentialIds, type Operation } from './operation.js';

/** Hands attempts to Team, each with a grant that says what it may use. */
@Injectable()
export class Dispatcher {
  constructor(
    private readonly settings: Settings,
    private readonly log: Log,
    private readonly queues: Queues,
  ) {}

  /** Never fails: the operation is saved, so the sweeper will send it again. */
  async send(operation: Operation): Promise<void> {
    await this.queues
      .sendInvocation(this.#jobFor(operation))
      .catch((err: Error) =>
        this.log.error({ err, operation_id: operation.id }, 'An attempt could not be queued.'),
      );
  }

  #jobFor(operation: Operation): InvocationJob {
    const { id: operation_id, workspace_id, digest, assistant, action, attempt } = operation;
    // Team shares its slots by caller. A workspace's verifiers count as one, or a key could fill them through its writes.
    const caller_id = operation.caller_kind === 'verifier' ? 'verifiers' : operation.caller_id;
    const stored_inputs = credentialIds(operation, 'stored_input');
    const responses = answersOf(operation);
    const files = operation.files.map(({ id, name, media_type, size, sha256 }) => [
      id,
      { name, media_type, size, sha256, content: { type: 'withheld' } },
    ]);
    const invocation = JSON.stringify({
      input: JSON.parse(operation.input),
      stored_inputs: Object.keys(stored_inputs),
      files: Object.fromEntries(files),
      operation_id,
      responses,
    } satisfies InvocationFrame);
    const expires = Number(operation.attempt_ends_at) - MARGIN_MS;
    const grant: AttemptGrant = {
      purpose: 'attempt',
      workspace_id,
      caller_id,
      digest,
      assistant,
      action,
      operation_id,
      attempt,
      providers: this.settings.providers.version,
      invocation_digest: sha256(invocation),
      connections: credentialIds(operation, 'connection'),
      stored_inputs,
      personal: accountHolder(operation),
      authorization: authorizationIn(responses),
      marked_read: operation.marked_read || undefined,
      recorded: operation.recorded,
      time_limit_ms: Math.floor((expires - Date.now()) / 2),
      exp: Math.ceil(expires / 1000),
    };
    return { grant: this.settings.grantKey.sign(grant), invocation, traceparent: currentTraceparent() };
  }
}
