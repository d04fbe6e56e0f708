// The moves that every kind of operation shares: to begin an attempt, to wait, to stop and to end.
import { type JsonObject, type OperationError, type OperationStatus } from '@tokenward/contracts';
import type { Change, Facts } from './events.js';
import { countsOf, hasWrite, type Operation, writesOf } from './operation.js';

/** Allows for clocks that differ, and for a provider that finishes a write after Team has stopped waiting. */
export const MARGIN_MS = 5_000;
export const APPROVAL_MS = 3_600_000;
export const MOST = { retriesIfLost: 5, retriesIfKeyed: 2, verifications: 3, errorLength: 2_000 };
/** A retry that would have less time than this is not worth starting. */
const LEAST_TIME_MS = 5_000;

export const ERRORS = {
  denied: { code: 'denied', message: 'A person said no.' },
  deniedByRule: { code: 'denied', message: 'A rule of this workspace denies one of its writes.' },
  unanswered: { code: 'expired', message: 'Nobody answered in time.' },
  lapsed: { code: 'expired', message: 'Its approval was not used within an hour, and has lapsed.' },
  cancelled: { code: 'cancelled', message: 'It was cancelled.' },
  lost: { code: 'attempt_lost', message: 'Team did not report how the attempt ended.' },
  restored: {
    code: 'attempt_lost',
    message:
      'The database was restored from a backup, or may have been, so this operation may have run already.',
  },
  unknown: {
    code: 'write_unknown',
    message: 'The Action finished, but the provider never confirmed one of its writes.',
  },
  lateRequest: {
    code: 'protocol_violation',
    message: 'The Action asked a person after it had begun to write.',
  },
  verifierAsks: { code: 'protocol_violation', message: 'A verifier asks a person for nothing.' },
  notOccurred: { code: 'not_occurred', message: 'The write did not happen. It is safe to call again.' },
  laterNotOccurred: {
    code: 'not_occurred',
    message: 'The write that was in doubt did not happen, but earlier ones did.',
  },
  unfinished: {
    code: 'write_unknown',
    message: 'The write that was in doubt happened, but the Action stopped there.',
  },
} as const satisfies Record<string, OperationError>;

export type Stop = OperationError & { code: 'cancelled' | 'expired' };

export function startAttempt(before: Operation, facts: Facts, details: JsonObject, latest?: number): Change {
  const op = { ...before, claimed_by: null };
  const bar = requestedStop(op) ?? barOf(op, facts);
  if (bar) return stop(op, bar, facts);
  const next = { ...op, attempt: op.attempt + 1, attempt_ends_at: attemptEnd(facts, latest) };
  return { ...enter(next, 'queued', details), followUp: 'dispatch' };
}

export function retry(op: Operation, { code }: OperationError, facts: Facts, latest?: number): Change {
  return startAttempt({ ...op, retries: op.retries + 1 }, facts, { after: code }, latest);
}

/** Until when the provider remembers a key that it first got at `since`, if that leaves time for a retry. */
export function keyHoldsUntil(since: Date | null | undefined, { action, now }: Facts): number | undefined {
  const latest = Number(since) + (action.idempotency?.retention_seconds ?? 0) * 1000;
  return now + LEAST_TIME_MS < latest ? latest : undefined;
}

/** Waits on the last of its requests. */
export function wait(before: Operation, facts: Facts, details: JsonObject = {}): Change {
  const op = { ...before, claimed_by: null };
  const requested = requestedStop(op);
  if (requested) return stop(op, requested, facts);
  const { kind = '', fingerprint = '', expires_at = null } = op.requests.at(-1) ?? {};
  return enter(
    op,
    'waiting',
    { kind, fingerprint, caller: op.caller_name, person: op.person_id, ...details },
    expires_at,
  );
}

/** What keeps an operation from starting another attempt or sending another write. */
export function barOf({ approvals, calls }: Operation, { withdrawn, now }: Facts): Stop | undefined {
  if (withdrawn) return { code: 'cancelled', message: withdrawn };
  // Each plan has an approval of its own, which voids the one before.
  const approval = approvals.at(-1);
  const writes = calls.filter(({ attempt, key }) => key && attempt === approval?.attempt);
  const isSpent =
    writes.length > 0 && writes.every(({ state }) => state !== 'approved' && state !== 'unknown');
  return !isSpent && Number(approval?.expires_at) <= now ? ERRORS.lapsed : undefined;
}

/** Why it was asked to stop while it was writing, if it was. */
export function requestedStop({ cancel_requested, error_message }: Operation): Stop | undefined {
  return cancel_requested
    ? { code: 'cancelled', message: error_message ?? ERRORS.cancelled.message }
    : undefined;
}

/** An attempt that is writing is left to report what it did. The reason waits in `error_message`, with no code. */
export function stop(op: Operation, why: Stop, facts: Facts, details?: JsonObject): Change {
  if (!op.claimed_by)
    return end(op, !facts.planned && writesOf(op).length > 0 ? 'uncertain' : why.code, why, facts, details);
  const audit: Change['audit'] = [
    ['operation.cancel_requested', { ...subjectOf(op), ...details, reason: why.message }],
  ];
  if (op.cancel_requested) return { next: op, audit: [] };
  return { next: { ...op, cancel_requested: true, error_message: errorColumns(why).error_message }, audit };
}

/** Where there is a plan, its writes outweigh a status that says that nothing was written. */
export function end(
  before: Operation,
  wanted: OperationStatus,
  error: OperationError | undefined,
  facts: Facts,
  details?: JsonObject,
): Change {
  const calls = before.calls.map((call) =>
    call.state === 'held' || call.state === 'approved' ? { ...call, state: 'not_reached' as const } : call,
  );
  const op = { ...before, calls, recorded: false };
  const saysUnwritten = facts.planned && wanted !== 'succeeded' && wanted !== 'uncertain';
  const written = hasWrite(op, 'unknown') ? 'uncertain' : hasWrite(op, 'sent') ? 'partial' : wanted;
  const status = saysUnwritten ? written : wanted;
  if (op.status === status) return { next: op, audit: [] };
  // The verifier looks only once the attempt can send nothing more.
  const verify_at = status === 'uncertain' && facts.action.verifier ? op.attempt_ends_at : null;
  return enter({ ...op, verify_at, ...errorColumns(error) }, status, {
    ...details,
    ...(error && { error: error.code }),
    ...(calls.length > 0 && { write_counts: countsOf(calls) }),
  });
}

function enter(
  op: Operation,
  status: OperationStatus,
  details: JsonObject,
  expires_at: Date | null = null,
): Change {
  return {
    next: { ...op, status, expires_at },
    audit: [[`operation.${status}`, { ...subjectOf(op), ...details }]],
  };
}

export function after(event: Change['audit'][number], change: Change): Change {
  return { ...change, audit: [event, ...change.audit] };
}

export const subjectOf = ({ assistant, action, attempt }: Operation): JsonObject => ({
  assistant,
  action,
  attempt,
});

/** An attempt may wait in the queue as long as it may run, and sends nothing after `latest`. */
export function attemptEnd({ now, attemptMs }: Pick<Facts, 'now' | 'attemptMs'>, latest = Infinity): Date {
  return new Date(Math.min(now + 2 * attemptMs, latest) + MARGIN_MS);
}

/** PostgreSQL's text holds no U+0000 and no half of a character. */
export function errorColumns(error?: OperationError): Pick<Operation, 'error_code' | 'error_message'> {
  const message = error?.message.slice(0, MOST.errorLength).toWellFormed().replaceAll('\0', '\ufffd');
  return { error_code: error?.code ?? null, error_message: message ?? null };
}
