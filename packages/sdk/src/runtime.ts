// For whoever runs an Action: the sandbox, or a test. An Action does not import this.
import type { Action } from './action.js';
import { beginAttempt } from './attempt.js';
import { Channel, type Transport } from './channel.js';
import { redact } from './failure.js';
import { inputWithFiles } from './file.js';
import type { StartFrame } from './contracts/channel.js';
import { toResult } from './json.js';

export type { Transport } from './channel.js';
export { toFailure } from './failure.js';
export type * from './contracts/channel.js';

/** An attempt that has been started. */
export interface RunningAttempt {
  /** Fails it, unless it has ended: for an error that is thrown outside the handler, such as in a timer. */
  fail(error: unknown): void;
  /** Takes the secrets that it has registered out of a text. */
  redact(text: string): string;
}

/** Starts one attempt. Its outcome, a failure included, goes to `transport.finish`. Never throws. */
export function runAction(action: Action, invocation: StartFrame, transport: Transport): RunningAttempt {
  const channel = new Channel(transport);
  const fail = (error: unknown) => void channel.fail(error);

  async function run(): Promise<void> {
    if (typeof action?.handler !== 'function') throw new TypeError('write export const run = action(…)');
    const { ctx, requireAnswersUsed } = beginAttempt(channel, invocation, action.declaration);
    const result = await action.handler(inputWithFiles(invocation) as never, ctx);
    requireAnswersUsed();
    void channel.end({ type: 'result', result: toResult(result, invocation.format) });
  }

  run().catch(fail);
  return { fail, redact: (text) => redact(text, channel.secrets) };
}
