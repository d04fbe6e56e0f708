import {
  type AttemptOutcome,
  type EndReport,
  fileIdentity,
  isPlanned,
  LIMITS,
  limitsOf,
  type Notice,
  type OperationError,
  remoteToolOf,
  type ResultFile,
  type RunOutcome,
  type Secret,
} from '@tokenward/contracts';
import { containsSecret } from '@tokenward/egress';
import { type Attempt, GuestError, toOperationError } from '@tokenward/sandbox';
import { sha256, withDefaults } from '@tokenward/schemas';
import { Credentials } from './credentials.js';
import { LogKeeper } from './log.js';
import { ProviderCalls } from './provider-calls.js';
import { recordFull } from './recording.js';
import type { AttemptSetting } from './setting.js';
import { RemoteTool } from './template/remote-tool.js';

export type AttemptEnd = Pick<EndReport, 'outcome' | 'writes' | 'replay' | 'log'>;

const failure = (error: OperationError): RunOutcome => ({ type: 'failure', error });

/** Runs an Action once in its sandbox, making its provider calls for it. */
export async function runAttempt(given: AttemptSetting): Promise<AttemptEnd> {
  const template = remoteToolOf(given.action);
  const remote = template && new RemoteTool(template, given);
  const setting = remote?.setting ?? given;
  const { program, manifest, action, invocation, deadline, seed, slot } = setting;
  const keeper = setting.keepsLog ? new LogKeeper() : undefined;
  const onPrint = keeper ? (text: string) => keeper.add('printed', text) : setting.onPrint;
  const onTraceback = keeper ? (text: string) => keeper.add('stack', text) : setting.onTraceback;
  const format = manifest.shimpz.spec;
  const limits = limitsOf(format, action);
  let { input } = invocation;
  try {
    // Python's own defaults apply by themselves, and pydantic must see which members were left out.
    if (format === 2 && setting.language === 'typescript') input = withDefaults(action.input_schema, input);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return { outcome: failure({ code: 'limit_reached', message: error.message }), writes: [] };
  }
  const records = isPlanned(format, action) || (format === 2 && action.human_requests.length > 0);
  const credentials = new Credentials(setting);
  const calls = new ProviderCalls(setting, limits, credentials, records);
  const said = { note: '', files: new Map<string, ResultFile>() };
  credentials.prepare();

  function onNotice(frame: Notice): void {
    void slot?.count(JSON.stringify(frame).length);
    if (frame.type === 'fetch') return calls.begin(frame);
    if (frame.type === 'describe')
      said.note = `${said.note}${frame.text}\n`.slice(0, LIMITS.plainTextLength + 2);
    else {
      const { name, content } = frame;
      const id = sha256(fileIdentity(invocation.operation_id, frame)).slice(0, 32);
      said.files.set(id, { id, name, content });
      if (
        format === 1 ||
        said.files.size > LIMITS.filesPerResult ||
        Buffer.byteLength(content, 'base64') > LIMITS.fileBytes
      )
        throw new GuestError(
          'limit_reached',
          `A result holds at most ${LIMITS.filesPerResult} files, of ${LIMITS.fileBytes / 2 ** 20} MiB each.`,
        );
    }
  }

  const repeatable = records || format === 2 ? { seed, now: calls.timeline.start } : undefined;
  const attempt: Attempt = {
    ...{
      action: action.id,
      invocation: { ...invocation, input, format, repeatable },
      deadline,
      ownTimeMs: limits.ownTimeMs,
    },
    ...{ onNotice, onWait: (ms, park) => slot?.wait(calls.next(ms), park) ?? calls.next(ms), onPrint },
    // A failure after a hold comes of a made-up reply.
    onTraceback: onTraceback && ((text) => calls.plan.holding || onTraceback(text)),
  };
  const ran = await (remote ? remote.run(attempt, calls) : program.run(attempt));
  let outcome = await outcomeOf(ran, calls, said);

  const goesOn = outcome.type === 'plan' || outcome.type === 'request' || calls.plan.paused;
  const replay = records && goesOn ? calls.recording.toReplay(calls.timeline.start) : undefined;
  if (records && goesOn && !replay) outcome = failure(toOperationError(recordFull()));

  // A provider may echo a credential in a form that the reply's check does not know and the Action decodes.
  if (holdsSecret(outcome, setting.record ? await credentials.all() : credentials.seen))
    outcome = failure({
      code: 'credential_echoed',
      message: "The Action's output held a credential and was discarded.",
    });
  const log = await keeper?.finish(() => credentials.all(), outcome.type === 'plan');
  return { outcome, writes: calls.sender.outcomes, replay, log };
}

async function outcomeOf(
  ran: RunOutcome,
  calls: ProviderCalls,
  said: { note: string; files: Map<string, ResultFile> },
): Promise<AttemptOutcome> {
  const stopped = await calls.finish();
  const { full, ...plan } = await calls.plan.toPlan();
  if (calls.plan.halted) return failure(toOperationError(calls.plan.halted));
  const outcome = stopped || full ? failure(toOperationError(stopped ?? recordFull())) : ran;
  const code = outcome.type === 'failure' && outcome.error.code;

  if (plan.writes.length > 0 && code !== 'attempt_lost') {
    const note = said.note.trim();
    const cut = note.length > LIMITS.plainTextLength ? `${note.slice(0, LIMITS.plainTextLength - 1)}…` : note;
    // A result that was made from made-up replies need not be valid.
    const complete = outcome.type === 'result' || code === 'invalid_result';
    return { type: 'plan', plan: { ...plan, complete, note: cut.toWellFormed() || undefined } };
  }
  if (outcome.type === 'failure') outcome.error.message = calls.sender.explain(outcome.error.message);
  if (outcome.type !== 'result' || said.files.size === 0) return outcome;
  const json = JSON.stringify(outcome.result);
  return { ...outcome, files: [...said.files.values()].filter(({ id }) => json.includes(id)) };
}

/** Bodies and files are searched as their own bytes. */
function holdsSecret(outcome: AttemptOutcome, secrets: Secret[]): boolean {
  const bodies = outcome.type === 'plan' ? outcome.plan.writes.map(({ request }) => request.body ?? '') : [];
  const files = outcome.type === 'result' ? (outcome.files ?? []).map(({ content }) => content) : [];
  const bulky = new Set([...bodies, ...files]);
  const rest =
    bulky.size > 0
      ? JSON.stringify(outcome, (_, value) => (bulky.has(value) ? '' : value))
      : JSON.stringify(outcome);
  return (
    containsSecret(rest, secrets) ||
    [...bulky].some((base64) => containsSecret(Buffer.from(base64, 'base64'), secrets))
  );
}
