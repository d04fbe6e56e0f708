// Every change of an operation is decided here, by pure functions. The rule that they keep: a write is claimed before
// it is sent, and an operation that may have written is run again only under its idempotency key.
import {
  by,
  isAuthorization,
  isLive,
  isUnfinished,
  type JsonObject,
  LIMITS,
  type OperationError,
  type OperationStatus,
} from '@tokenward/contracts';
import type { Change, Facts, OperationEvent } from './events.js';
import { type Draft, hasUnknownWrite, type Operation, requestOf, writesOf } from './operation.js';

/** Allows for clocks that differ, and for a provider that finishes a write after Team has stopped waiting. */
export const MARGIN_MS = 5_000;
const APPROVAL_MS = 3_600_000;
const MOST = { retriesIfLost: 5, retriesIfKeyed: 2, verifications: 3, errorLength: 2_000 };
/** A retry that would have less time than this is not worth starting. */
const LEAST_TIME_MS = 5_000;

const ERRORS = {
  denied: { code: 'denied', message: 'A person said no.' },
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
} as const satisfies Record<string, OperationError>;

type Event<Type> = Extract<OperationEvent, { type: Type }>;

export function accept(id: string, draft: Draft, facts: Pick<Facts, 'now' | 'attemptMs'>): Change {
  const [at, { caller_id, caller_name, assistant, action, digest }] = [new Date(facts.now), draft];
  const next: Operation = {
    ...{ idempotency_key: null, call_digest: null, done_before_at: null, files: [], ...draft },
    ...{ id, version: 1, created_at: at, updated_at: at, requests: [], approvals: [], calls: [] },
    ...{ status: 'queued', attempt: 1, retries: 0, claimed_by: null, attempt_ends_at: attemptEnd(facts) },
    ...{ cancel_requested: false, verifications: 0, verify_at: null, result: null, ...errorColumns() },
  };
  const details = { ...by({ id: caller_id, name: caller_name }), assistant, action, digest };
  return { next, audit: [['operation.accepted', details]], followUp: 'dispatch' };
}

/** What an event does to an operation, or `undefined` if it does nothing in this state. */
export function transition(op: Operation, event: OperationEvent, facts: Facts): Change | undefined {
  const change = decide(op, event, facts);
  return (
    change && {
      ...change,
      next: { ...change.next, version: op.version + 1, updated_at: new Date(facts.now) },
    }
  );
}

function decide(op: Operation, event: OperationEvent, facts: Facts): Change | undefined {
  if ('attempt' in event && event.attempt !== op.attempt) return undefined;
  const answerable = Number(requestOf(op)?.expires_at) > facts.now;
  switch (event.type) {
    case 'started':
      return op.status === 'queued' ? { next: { ...op, status: 'running' }, audit: [] } : undefined;
    case 'claimed':
      return claim(op, event, facts);
    case 'ended':
      return endAttempt(op, event, facts);
    case 'answered':
      return answerable ? answer(op, event, facts) : undefined;
    case 'stored':
      return op.status === 'queued'
        ? { next: { ...op, credentials: event.credentials }, audit: [], followUp: 'dispatch' }
        : undefined;
    case 'denied':
      return answerable ? end(op, 'denied', ERRORS.denied, facts, answerDetails(op, event)) : undefined;
    case 'cancelled':
      return isUnfinished(op.status)
        ? stop(op, { code: 'cancelled', message: event.reason }, facts, event.details)
        : undefined;
    case 'settled':
      return settle(op, event, facts);
    case 'due':
      if (op.status === 'waiting')
        return answerable ? undefined : end(op, 'expired', ERRORS.unanswered, facts);
      if (op.status === 'uncertain') return verify(op, facts);
      return Number(op.attempt_ends_at) <= facts.now ? lose(op, facts) : undefined;
    case 'lost':
      return lose(op, facts);
    case 'restored':
      return isUnfinished(op.status) ? restore(op, facts) : undefined;
  }
}

/** Gives one runner the right to send one write, unless something bars it. */
function claim(op: Operation, event: Event<'claimed'>, facts: Facts): Change | undefined {
  const { attempt, runner, write, timeLimitMs, approved = null } = event;
  if (!isLive(op.status) || (op.claimed_by ?? runner) !== runner) return undefined;
  if (op.calls.some((call) => call.attempt === attempt && call.call === write.call)) return undefined;
  const bar = barOf(op, facts);
  if (bar) return stop(op, bar, facts);

  const { call, method, host, path, keyed } = write;
  const claimed = { attempt, call, method, host, path, keyed, claimed_at: new Date(facts.now) };
  const next: Operation = {
    ...op,
    status: 'running',
    claimed_by: runner,
    attempt_ends_at: op.claimed_by ? op.attempt_ends_at : new Date(facts.now + timeLimitMs + MARGIN_MS),
    calls: [...op.calls, { ...claimed, state: 'unknown', status: null }],
  };
  const who = {
    ...by({ id: op.caller_id, name: op.caller_name }),
    approved_by: op.approvals[0]?.person_name ?? null,
  };
  return {
    next,
    audit: [['provider.call', { ...subjectOf(op), ...write, may_write: true, ...who, approved }]],
  };
}

/** Once an attempt has claimed a write, only that runner speaks for it. Its late word can still settle it. */
function endAttempt(
  before: Operation,
  { attempt, runner, outcome, writes }: Event<'ended'>,
  facts: Facts,
): Change | undefined {
  const speaks = before.claimed_by ? before.claimed_by === runner : isLive(before.status);
  if (!speaks || !(isLive(before.status) || before.status === 'uncertain')) return undefined;
  const calls = before.calls.map((row) =>
    row.attempt === attempt ? { ...row, ...writes.find(({ call }) => call === row.call) } : row,
  );
  const op = { ...before, calls };

  switch (outcome.type) {
    case 'failure':
      return recover(op, outcome.error, facts);
    case 'result': {
      const done = { ...op, result: JSON.stringify(outcome.result) };
      const unknown = facts.action.effect === 'mutating' && hasUnknownWrite(op);
      return unknown
        ? end(done, 'uncertain', ERRORS.unknown, facts)
        : end(done, 'succeeded', undefined, facts);
    }
    case 'request': {
      if (op.caller_kind === 'verifier') return recover(op, ERRORS.verifierAsks, facts);
      if (op.calls.length > 0) return recover(op, ERRORS.lateRequest, facts);
      const { kind, ordinal, fingerprint } = outcome.request;
      const asked = {
        attempt,
        kind,
        ordinal,
        fingerprint,
        content: JSON.stringify(outcome.request),
        answer: null,
      };
      const requests = [...op.requests, { ...asked, expires_at: new Date(facts.now + facts.requestMs) }];
      return enter({ ...op, requests }, 'waiting', { kind, fingerprint });
    }
  }
}

function lose(op: Operation, facts: Facts): Change | undefined {
  if (!isLive(op.status)) return undefined;
  // Its last events may have been lost with it, and the audit log says so.
  return after(['attempt.lost', { attempt: op.attempt }], recover(op, ERRORS.lost, facts));
}

/** What follows an attempt that brought no result. */
function recover(op: Operation, error: OperationError, facts: Facts): Change {
  const writes = writesOf(op);
  const retry = (latest?: number): Change =>
    startAttempt({ ...op, retries: op.retries + 1 }, facts, { after: error.code }, latest);
  if (writes.length === 0) {
    const vanished = error.code === 'attempt_lost' && isLive(op.status) && op.retries < MOST.retriesIfLost;
    return vanished ? retry() : end(op, 'failed', error, facts);
  }
  if (facts.action.effect === 'read_only') return end(op, 'failed', error, facts);

  // The provider remembers the key for its retention, counted from the first write.
  const latest = Number(writes[0]?.claimed_at) + (facts.action.idempotency?.retention_seconds ?? 0) * 1000;
  const harmless = writes.every(({ keyed }) => keyed) && facts.now + LEAST_TIME_MS < latest;
  const worthwhile =
    isLive(op.status) && op.retries < MOST.retriesIfKeyed && error.code !== 'stored_input_rejected';
  return harmless && worthwhile ? retry(latest) : end(op, 'uncertain', error, facts);
}

function answer(op: Operation, event: Event<'answered'>, facts: Facts): Change {
  const { attempt, person, value, credentials } = event;
  const bar = barOf(op, facts);
  if (bar) return stop(op, bar, facts);

  const details = answerDetails(op, event);
  const answered = value === undefined ? null : JSON.stringify(value);
  const requests = op.requests.map((row) => (row.attempt === attempt ? { ...row, answer: answered } : row));
  const approval = {
    attempt,
    person_id: person.id,
    person_name: person.name,
    expires_at: new Date(facts.now + APPROVAL_MS),
  };
  const approvals = isAuthorization(details.kind) ? [...op.approvals, approval] : op.approvals;
  const started = startAttempt({ ...op, requests, approvals, credentials }, facts, details);
  return after(
    ['request.answered', details],
    value === undefined ? { ...started, followUp: undefined } : started,
  );
}

function startAttempt(before: Operation, facts: Facts, details: JsonObject, latest?: number): Change {
  const op = { ...before, claimed_by: null };
  const bar = op.cancel_requested ? ERRORS.cancelled : barOf(op, facts);
  if (bar) return stop(op, bar, facts);
  const next = { ...op, attempt: op.attempt + 1, attempt_ends_at: attemptEnd(facts, latest) };
  return { ...enter(next, 'queued', details), followUp: 'dispatch' };
}

/** What keeps an operation from starting another attempt or sending another write. */
function barOf({ approvals }: Operation, { withdrawn, now }: Facts): Stop | undefined {
  if (withdrawn) return { code: 'cancelled', message: withdrawn };
  return approvals.some(({ expires_at }) => Number(expires_at) <= now) ? ERRORS.lapsed : undefined;
}

type Stop = OperationError & { code: 'cancelled' | 'expired' };

/** An attempt that is writing is left to report what it did. */
function stop(op: Operation, why: Stop, facts: Facts, details?: JsonObject): Change {
  if (!op.claimed_by) return end(op, writesOf(op).length > 0 ? 'uncertain' : why.code, why, facts, details);
  const audit: Change['audit'] = [
    ['operation.cancel_requested', { ...subjectOf(op), ...details, reason: why.message }],
  ];
  return { next: { ...op, cancel_requested: true }, audit: op.cancel_requested ? [] : audit };
}

/** Nobody can say that a write did not happen while it may still be on its way. */
function settle(
  op: Operation,
  { occurred, result, details }: Event<'settled'>,
  facts: Facts,
): Change | undefined {
  if (op.status !== 'uncertain' || (!occurred && facts.now < Number(op.attempt_ends_at))) return undefined;
  const settled = { ...op, result: occurred && result ? JSON.stringify(result) : null };
  return end(
    settled,
    occurred ? 'succeeded' : 'failed',
    occurred ? undefined : ERRORS.notOccurred,
    facts,
    details,
  );
}

function verify(op: Operation, facts: Facts): Change | undefined {
  if (!op.verify_at || Number(op.verify_at) > facts.now) return undefined;
  const verifications = op.verifications + 1;
  const again = facts.action.verifier && verifications < MOST.verifications;
  return {
    next: { ...op, verifications, verify_at: again ? attemptEnd(facts) : null },
    audit: [],
    followUp: 'verify',
  };
}

/** A backup cannot tell which of its unfinished operations went on to write, so each is taken to have. */
function restore(op: Operation, facts: Facts): Change {
  // No runner speaks for it any more: a report still in the queue is of one attempt, and there may have been others.
  const orphan = {
    ...op,
    claimed_by: null,
    attempt_ends_at: new Date(facts.now + LIMITS.attemptTimeMs + MARGIN_MS),
  };
  const status = facts.action.effect === 'read_only' ? 'failed' : 'uncertain';
  return end(orphan, status, ERRORS.restored, facts, { restored: true });
}

function end(
  op: Operation,
  status: OperationStatus,
  error: OperationError | undefined,
  facts: Facts,
  details?: JsonObject,
): Change {
  if (op.status === status) return { next: op, audit: [] };
  // The verifier looks only once the attempt can send nothing more.
  const verify_at = status === 'uncertain' && facts.action.verifier ? op.attempt_ends_at : null;
  return enter({ ...op, verify_at, ...errorColumns(error) }, status, {
    ...details,
    ...(error && { error: error.code }),
  });
}

function enter(op: Operation, status: OperationStatus, details: JsonObject): Change {
  return { next: { ...op, status }, audit: [[`operation.${status}`, { ...subjectOf(op), ...details }]] };
}

function after(event: Change['audit'][number], change: Change): Change {
  return { ...change, audit: [event, ...change.audit] };
}

const subjectOf = ({ assistant, action, attempt }: Operation): JsonObject => ({ assistant, action, attempt });

function answerDetails(op: Operation, { person }: Event<'answered' | 'denied'>) {
  const { kind = '', fingerprint = '' } = requestOf(op) ?? {};
  return { ...by(person), kind, fingerprint };
}

/** An attempt may wait in the queue as long as it may run, and sends nothing after `latest`. */
function attemptEnd({ now, attemptMs }: Pick<Facts, 'now' | 'attemptMs'>, latest = Infinity): Date {
  return new Date(Math.min(now + 2 * attemptMs, latest) + MARGIN_MS);
}

/** PostgreSQL's text holds no U+0000 and no half of a character. */
function errorColumns(error?: OperationError): Pick<Operation, 'error_code' | 'error_message'> {
  const message = error?.message.slice(0, MOST.errorLength).toWellFormed().replaceAll('\0', '\ufffd');
  return { error_code: error?.code ?? null, error_message: message ?? null };
}
