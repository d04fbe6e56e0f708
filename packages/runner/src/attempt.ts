import type { AttemptOutcome, InvocationFrame } from '@tokenward/contracts';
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
): Promise<{ outcome: AttemptOutcome; wrote: boolean }> {
  const { program, action, invocation, deadline, onPrint, onTraceback } = setting;
  const calls = new ProviderCalls({ ...setting, operationId: invocation.operation_id });
  calls.prepare();
  const onFetch: Attempt['onFetch'] = (frame) => calls.fetch(frame);
  let outcome = await program.run({ action: action.id, invocation, deadline, onFetch, onPrint, onTraceback });

  // A provider may echo a credential in a form that the reply's check does not know and the Action decodes.
  if (containsSecret(JSON.stringify(outcome), calls.placed)) {
    const message = "The Action's output held a credential and was discarded.";
    outcome = { type: 'failure', error: { code: 'credential_echoed', message } };
  } else if (outcome.type === 'failure' && calls.trouble) {
    outcome.error.message += ` (Last provider call: ${calls.trouble})`;
  }
  return { outcome, wrote: calls.wrote };
}
