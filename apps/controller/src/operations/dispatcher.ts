import { Injectable } from '@nestjs/common';
import {
  type AttemptGrant,
  authorizationIn,
  type InvocationFrame,
  type InvocationJob,
} from '@tokenward/contracts';
import type { Operation as Row } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import { sha256 } from '@tokenward/schemas';
import { Log } from '@tokenward/service';
import { signGrant } from '@tokenward/signing';
import { Settings } from '../settings.js';
import { answersOf, credentialsOf, fileOf, inputOf } from './columns.js';
import { MARGIN_MS } from './journal.js';

type Attempted = Pick<
  Row,
  | 'id'
  | 'workspace_id'
  | 'digest'
  | 'assistant'
  | 'action'
  | 'input'
  | 'file'
  | 'credentials'
  | 'answers'
  | 'attempt'
  | 'due_at'
>;

/** Hands attempts to Team. */
@Injectable()
export class Dispatcher {
  constructor(
    private readonly settings: Settings,
    private readonly log: Log,
    private readonly queues: Queues,
  ) {}

  /** When the sweeper gives up on an attempt that is queued now. It may wait as long as it may run, and sends nothing after `latest`. */
  dueAt(latest = Infinity): Date {
    return new Date(Math.min(Date.now() + 2 * this.settings.attemptMs, latest) + MARGIN_MS);
  }

  /** Queues the row's current attempt. */
  async dispatch(row: Row): Promise<void> {
    await this.send(row.id, await this.jobFor(row));
  }

  async jobFor(row: Attempted): Promise<InvocationJob> {
    const frame = frameOf(row);
    const invocation = JSON.stringify(frame);
    const expires = Number(row.due_at) - MARGIN_MS;
    const grant: AttemptGrant = {
      purpose: 'attempt',
      workspace_id: row.workspace_id,
      digest: row.digest,
      assistant: row.assistant,
      action: row.action,
      operation_id: row.id,
      attempt: row.attempt,
      invocation_digest: sha256(invocation),
      ...credentialsOf(row),
      authorization: authorizationIn(frame.responses ?? []),
      time_limit_ms: Math.floor((expires - Date.now()) / 2),
      exp: expires / 1000,
    };
    return { grant: await signGrant(grant, this.settings.grantKey), invocation };
  }

  /**
   * `backlog` is how many operations the workspace has ahead of this one. The shorter backlog goes first, so a busy
   * workspace cannot starve a quiet one.
   */
  async send(operation_id: string, job: InvocationJob, backlog = 0): Promise<void> {
    await this.queues
      .sendInvocation(job, backlog + 1)
      // The operation is in the journal, so the sweeper will send it again.
      .catch((err: Error) => this.log.error({ err, operation_id }, 'An attempt could not be queued.'));
  }
}

function frameOf(row: Attempted): InvocationFrame {
  const files: InvocationFrame['files'] = {};
  const file = fileOf(row);
  if (file) {
    const { id, ...metadata } = file;
    files[id] = { ...metadata, content: { type: 'withheld' } };
  }
  const stored_inputs = Object.keys(credentialsOf(row).stored_inputs);
  return { input: inputOf(row), stored_inputs, files, operation_id: row.id, responses: answersOf(row) };
}
