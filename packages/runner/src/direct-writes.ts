import type { FetchReply } from '@tokenward/contracts';
import type { PlannedCall } from '@tokenward/egress';
import { CallStopped } from './host.js';
import { idempotencyKeyOf } from './idempotency.js';
import type { Sender } from './sender.js';
import type { AttemptSetting } from './setting.js';

/** The writes of a format 1 Action that has no plan. They go out as it makes them. */
export class DirectWrites {
  /** Of each write whose outcome the Action cannot know, and so may try again: whether it carried the key. */
  readonly #inDoubt: boolean[] = [];

  constructor(
    private readonly setting: AttemptSetting,
    private readonly sender: Sender,
  ) {}

  async send(call: PlannedCall): Promise<FetchReply> {
    const { action, invocation } = this.setting;
    const keyed = idempotencyKeyOf(call, action.idempotency) === invocation.operation_id;
    // The provider drops a repeat only if both carry the key.
    if (!this.#inDoubt.every((earlier) => earlier && keyed))
      throw new CallStopped(
        'refused',
        'earlier_write_unknown',
        'An earlier write may have happened, so no other is sent.',
      );
    const { sent, outcome } = await this.sender.write(call, { keyed });
    if (outcome.state === 'unknown' || (outcome.state === 'sent' && 'error' in sent))
      this.#inDoubt.push(keyed);
    return this.sender.forAction(sent);
  }
}
