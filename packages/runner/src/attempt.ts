import type { AttemptOutcome, InvocationFrame, WriteOutcome } from '@tokenward/contracts';
import { containsSecret } from '@tokenward/egress';
import type { Attempt, Program } from '@tokenward/sandbox';
import { type CallSetting, ProviderCalls } from './provider-calls.js';

export interface AttemptSetting extends CallSetting, Pick<Attempt, 'onPrint' | 'onTraceback'> {
  program: Program;
  invocation: InvocationFrame;
}

/** Runs an Action once in its sandbox, making its provider calls for it. */
export async function runAttempt(
  setting: AttemptSetting,
): Promise<{ outcome: AttemptOutcome; writes: WriteOutcome[] }> {
  const { program, action, invocation, deadline, onPrint, onTraceback } = setting;
  const calls = new ProviderCalls({ ...setting, operationId: invocation.operation_id });
  calls.prepare();
  const onFetch: Attempt['onFetch'] = (frame) => calls.fetch(frame);
  let outcome = await program.run({ action: action.id, invocation, deadline, onFetch, onPrint, onTraceback });

  const cause = calls.trouble ?? calls.writes.rejection;
  if (outcome.type === 'failure' && cause) outcome.error.message += ` (${cause})`;

  // A provider may echo a credential in a form that the reply's check does not know and the Action decodes.
  if (containsSecret(JSON.stringify(outcome), calls.placed)) {
    const message = "The Action's output held a credential and was discarded.";
    outcome = { type: 'failure', error: { code: 'credential_echoed', message } };
  }
  return { outcome, writes: calls.writes.outcomes };
}
