// Every change of an operation is decided here, by pure functions. The rules that they keep: a write is claimed before
// it is sent, a plan's only if it is the next approved one, and one that may have happened is repeated only under its
// idempotency key.
import { by, isAuthorization, isLive, isUnfinished, type OperationError } from '@tokenward/contracts';
import { claim, takeOutcomes } from './claims.js';
import type { Change, Event, Facts, OperationEvent, Outcome } from './events.js';
import {
  after,
  APPROVAL_MS,
  attemptEnd,
  end,
  ERRORS,
  keyHoldsUntil,
  MARGIN_MS,
  MOST,
  retry,
  startAttempt,
  stop,
  wait,
} from './moves.js';
import {
  type Call,
  type Draft,
  hasUnknownWrite,
  hasWrite,
  type Operation,
  plansOf,
  requestOf,
  writesOf,
} from './operation.js';
import { approveHeld, recoverPlan, takePlan } from './plans.js';

export function accept(id: string, draft: Draft, facts: Pick<Facts, 'now' | 'attemptMs'>): Change {
  const [at, { caller_id, caller_name, assistant, action, digest }] = [new Date(facts.now), draft];
  // Member by member: every call passes here, and V8 is ten times slower at an object that is spread together.
  const next: Operation = {
    id,
    version: 1,
    workspace_id: draft.workspace_id,
    caller_id,
    caller_kind: draft.caller_kind,
    caller_name,
    person_id: draft.person_id,
    personal: draft.credentials.some(({ personal }) => personal),
    idempotency_key: draft.idempotency_key ?? null,
    assistant,
    digest,
    action,
    marked_read: draft.marked_read ?? false,
    input: draft.input,
    call_digest: draft.call_digest ?? null,
    done_before_at: draft.done_before_at ?? null,
    status: 'queued',
    attempt: 1,
    retries: 0,
    claimed_by: null,
    attempt_ends_at: attemptEnd(facts),
    expires_at: null,
    recorded: false,
    cancel_requested: false,
    verifications: 0,
    verify_at: null,
    result: null,
    error_code: null,
    error_message: null,
    created_at: at,
    updated_at: at,
    credentials: draft.credentials,
    files: draft.files ?? [],
    requests: [],
    approvals: [],
    calls: [],
  };
  const details = {
    ...by({ id: caller_id, name: caller_name }),
    assistant,
    action,
    digest,
    ...(draft.caller_kind === 'agent' && draft.person_id && { person: draft.person_id }),
    ...(draft.marked_read && { marked_read: true }),
  };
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
  const answerable = op.status === 'waiting' && Number(op.expires_at) > facts.now;
  switch (event.type) {
    case 'started':
      return op.status === 'queued' ? { next: { ...op, status: 'running' }, audit: [] } : undefined;
    case 'claimed':
      return claim(op, event, facts);
    case 'replied': {
      if (!isLive(op.status) || op.claimed_by !== event.runner) return undefined;
      const { op: next, records } = takeOutcomes(op, [event.outcome], facts);
      return { next, records, audit: [] };
    }
    case 'ended':
      return endAttempt(op, event, facts);
    case 'answered':
      return answerable ? answer(op, event, facts) : undefined;
    case 'stored':
      return op.status === 'queued'
        ? { next: { ...op, credentials: event.credentials }, audit: [], followUp: 'dispatch' }
        : undefined;
    case 'denied':
      return answerable ? deny(op, event, facts) : undefined;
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

/** Once an attempt has claimed a write, only that runner speaks for it. Its late word can still settle it. */
function endAttempt(
  before: Operation,
  { runner, outcome, writes, replay }: Event<'ended'>,
  facts: Facts,
): Change | undefined {
  const speaks = before.claimed_by ? before.claimed_by === runner : isLive(before.status);
  if (!speaks || !(isLive(before.status) || before.status === 'uncertain')) return undefined;
  const { op, records } = takeOutcomes(before, writes, facts);
  // An attempt that went past an unknown write is no guide for the one that is to repeat it.
  if (!replay || hasWrite(op, 'unknown')) return { ...conclude(op, outcome, facts), records };
  const change = conclude({ ...op, recorded: true }, outcome, facts);
  return { ...change, records: [...records, { name: 'replay', content: replay }] };
}

function conclude(op: Operation, outcome: Outcome, facts: Facts): Change {
  if (outcome.type === 'failure') return recover(op, outcome.error, facts);
  if (outcome.type === 'result') {
    const done = {
      ...op,
      result: JSON.stringify(outcome.result),
      files: [...op.files, ...(outcome.files ?? [])],
    };
    const unknown = facts.planned
      ? hasWrite(op, 'unknown')
      : facts.action.effect === 'mutating' && hasUnknownWrite(op);
    return unknown ? end(done, 'uncertain', ERRORS.unknown, facts) : end(done, 'succeeded', undefined, facts);
  }

  if (op.caller_kind === 'verifier') return recover(op, ERRORS.verifierAsks, facts);
  if (!facts.planned && op.calls.length > 0) return recover(op, ERRORS.lateRequest, facts);
  if (!isLive(op.status) || hasWrite(op, 'unknown')) return recover(op, ERRORS.lost, facts);
  if (outcome.type === 'plan') return takePlan(op, outcome.plan, facts);
  const { kind, ordinal, fingerprint } = outcome.request;
  const asked = {
    attempt: op.attempt,
    kind,
    ordinal,
    fingerprint,
    content: JSON.stringify(outcome.request),
    answer: null,
  };
  return wait(
    { ...op, requests: [...op.requests, { ...asked, expires_at: new Date(facts.now + facts.requestMs) }] },
    facts,
  );
}

function lose(op: Operation, facts: Facts): Change | undefined {
  if (!isLive(op.status)) return undefined;
  // Its last events may have been lost with it, and the audit log says so.
  return after(['attempt.lost', { attempt: op.attempt }], recover(op, ERRORS.lost, facts));
}

/** What follows an attempt that brought no result. With no plan there is no record, so a retry repeats every write. */
function recover(op: Operation, error: OperationError, facts: Facts): Change {
  if (facts.planned) return recoverPlan(op, error, facts);
  const writes = writesOf(op);
  if (writes.length === 0) {
    const vanished = error.code === 'attempt_lost' && isLive(op.status) && op.retries < MOST.retriesIfLost;
    return vanished ? retry(op, error, facts) : end(op, 'failed', error, facts);
  }
  if (facts.action.effect === 'read_only') return end(op, 'failed', error, facts);

  const latest = writes.every(({ keyed }) => keyed) && keyHoldsUntil(writes[0]?.claimed_at, facts);
  const worthwhile =
    isLive(op.status) && op.retries < MOST.retriesIfKeyed && error.code !== 'stored_input_rejected';
  return latest && worthwhile ? retry(op, error, facts, latest) : end(op, 'uncertain', error, facts);
}

function answer(op: Operation, event: Event<'answered'>, facts: Facts): Change {
  const { attempt, person, value, credentials, skip } = event;
  if (facts.withdrawn) return stop(op, { code: 'cancelled', message: facts.withdrawn }, facts);

  const held = op.calls.filter(({ state }) => state === 'held').length;
  const details = { ...answerDetails(op, event), ...(held > 0 && { writes: held, skipped: skip ?? [] }) };
  const answered = value === undefined || held > 0 ? null : JSON.stringify(value);
  const requests = op.requests.map((row) => (row.attempt === attempt ? { ...row, answer: answered } : row));
  const approval = {
    ...{ attempt, person_id: person.id, person_name: person.name, rule_ids: [] },
    expires_at: new Date(facts.now + APPROVAL_MS),
  };
  // An authorization that the Action asked for opens no write, so it does not renew the approval of any.
  const isApproval = held > 0 || (isAuthorization(details.kind) && !hasWrite(op, 'approved'));
  const approvals = isApproval ? [...op.approvals, approval] : op.approvals;
  const calls = approveHeld(op.calls, skip);
  const started = startAttempt(
    { ...op, requests, approvals, credentials, calls },
    facts,
    answerDetails(op, event),
  );
  return after(
    ['request.answered', details],
    value === undefined ? { ...started, followUp: undefined } : started,
  );
}

function deny(op: Operation, event: Event<'denied'>, facts: Facts): Change {
  const { reason } = event;
  const error = reason ? { ...ERRORS.denied, message: `A person said no: ${reason}` } : ERRORS.denied;
  return end(op, 'denied', error, facts, { ...answerDetails(op, event), ...(reason && { reason }) });
}

/** Nobody can say that a write did not happen while it may still be on its way. */
function settle(
  op: Operation,
  { occurred, result, details }: Event<'settled'>,
  facts: Facts,
): Change | undefined {
  if (op.status !== 'uncertain' || (!occurred && facts.now < Number(op.attempt_ends_at))) return undefined;
  const calls = op.calls.map((call): Call =>
    call.state === 'unknown' ? { ...call, state: occurred ? 'sent' : 'not_sent' } : call,
  );
  const settled = { ...op, calls, result: null };
  if (!occurred) {
    const error = facts.planned && hasWrite(settled, 'sent') ? ERRORS.laterNotOccurred : ERRORS.notOccurred;
    return end(settled, 'failed', error, facts, details);
  }
  const last = plansOf(op).at(-1);
  const leftOver = calls.some(({ attempt, state }) => attempt === last?.attempt && state === 'not_reached');
  if (leftOver || (last?.plan.complete === false && !result))
    return end(settled, 'failed', ERRORS.unfinished, facts, details);
  return end(
    { ...settled, result: result ? JSON.stringify(result) : null },
    'succeeded',
    undefined,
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
  const calls = op.calls.map((call): Call =>
    call.state === 'held' || call.state === 'approved' ? { ...call, state: 'unknown' } : call,
  );
  // No runner speaks for it any more: a report still in the queue is of one attempt, and there may have been others.
  const orphan = {
    ...op,
    calls,
    claimed_by: null,
    attempt_ends_at: new Date(facts.now + facts.attemptMs + MARGIN_MS),
  };
  const status = facts.action.effect === 'read_only' ? 'failed' : 'uncertain';
  return end(orphan, status, ERRORS.restored, facts, { restored: true });
}

function answerDetails(op: Operation, { person }: Event<'answered' | 'denied'>) {
  const { kind = '', fingerprint = '' } = requestOf(op) ?? {};
  return { ...by(person), kind, fingerprint };
}
