import { Injectable } from '@nestjs/common';
import type { AttemptGrant, InvocationFrame } from '@tokenward/contracts';
import type { Operation as Row } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import { sha256 } from '@tokenward/schemas';
import { Log } from '@tokenward/service';
import { signGrant } from '@tokenward/signing';
import { Settings } from '../settings.js';
import { MARGIN_MS } from './journal.js';

/** Hands attempts to Team. */
@Injectable()
export class Dispatcher {
  constructor(
    private readonly settings: Settings,
    private readonly log: Log,
    private readonly queues: Queues,
  ) {}

  /** When the sweeper gives up on an attempt that is queued now: it may wait as long as it may run. */
  dueAt(): Date {
    return new Date(Date.now() + 2 * this.settings.attemptMs + MARGIN_MS);
  }

  /**
   * Queues the row's current attempt. `backlog` is how many operations its workspace has ahead of it; the shorter
   * backlog goes first, so a busy workspace cannot starve a quiet one.
   */
  async dispatch(row: Row, backlog: number): Promise<void> {
    const frame: InvocationFrame = {
      input: JSON.parse(row.input),
      stored_inputs: [],
      files: {},
      operation_id: row.id,
    };
    const invocation = JSON.stringify(frame);
    const grant: AttemptGrant = {
      purpose: 'attempt',
      workspace_id: row.workspace_id,
      digest: row.digest,
      assistant: row.assistant,
      action: row.action,
      operation_id: row.id,
      attempt: row.attempt,
      invocation_digest: sha256(invocation),
      connections: JSON.parse(row.connections),
      stored_inputs: {},
      authorization: null,
      time_limit_ms: this.settings.attemptMs,
      exp: Math.ceil((Number(row.due_at) - MARGIN_MS) / 1000),
    };
    await this.queues
      .sendInvocation({ grant: await signGrant(grant, this.settings.grantKey), invocation }, backlog + 1)
      // The operation is in the journal, so the sweeper will send it again.
      .catch((err: Error) =>
        this.log.error({ err, operation_id: row.id }, 'An attempt could not be queued.'),
      );
  }
}
