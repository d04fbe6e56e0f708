import { expect, it } from '@jest/globals';
import type { Facts, OperationEvent } from './events.js';
import type { Draft, Operation } from './operation.js';
import { accept, transition } from './transition.js';

const PERSON = { id: 'person', name: 'person@example.com' };

/**
 * Drives a planned operation by words, and says where it stands. `plan:ab` holds the writes a and b, of which a capital
 * carries the idempotency key. `claim:a` claims one, and `sent` is its reply. `wait:N` lets N seconds pass.
 */
function after(story: string): string {
  const action = { effect: 'mutating', idempotency: { retention_seconds: 600 } } as Facts['action'];
  const facts: Facts = {
    now: 0,
    action,
    planned: true,
    attemptMs: 60_000,
    requestMs: 300_000,
    planMs: 86_400_000,
  };
  let op: Operation = accept('id', { caller_kind: 'agent', credentials: [] } as unknown as Draft, facts).next;
  let call = 0;

  for (const word of story.split(' ')) {
    const [name = '', argument = ''] = word.split(':');
    const base = { attempt: op.attempt, runner: name === 'rival' ? 'rival' : 'runner', person: PERSON };
    const ended = (outcome: object, writes: object[] = []) => ({
      ...base,
      type: 'ended',
      outcome,
      writes,
      replay: '{}',
    });
    const replied = (state: string, of = call) => ({
      ...base,
      type: 'replied',
      outcome: { call: of, state, status: null, reply: { status: 200 } },
    });
    const writes = [...argument].map((key) => ({
      ...{ key, keyed: key < 'a', title: key, authorization: 'approval' },
      request: { method: 'POST', url: 'https://api.example.com/', headers: [] },
    }));
    const failure = { type: 'failure', error: { code: 'action_failed', message: '' } };
    if (name === 'wait') facts.now += Number(argument) * 1000;
    if (name === 'withdraw') facts.withdrawn = 'Its key is gone.';
    if (name === 'claim' || name === 'rival') call++;
    facts.decision =
      name === 'allowed' || name === 'forgot'
        ? { effect: 'allow', rules: writes.map(() => 'rule'), uses: [] }
        : undefined;
    const claimed = { ...base, type: 'claimed', write: { call, key: argument }, timeLimitMs: 60_000 };
    const plan = ended({
      type: 'plan',
      plan: { writes, complete: true, again: name === 'forgot' ? name : undefined },
    });
    const events: Record<string, object> = {
      ...{ plan, allowed: plan, forgot: plan, claim: claimed, rival: claimed },
      ...{
        sent: replied('sent'),
        rejected: replied('rejected'),
        not_sent: replied('not_sent'),
        stale: replied('not_sent', call - 1),
      },
      approve: { ...base, type: 'answered', value: true, credentials: [], skip: argument ? [argument] : [] },
      deny: { ...base, type: 'denied' },
      ask: ended({ type: 'request', request: { kind: 'approval', ordinal: 0, fingerprint: 'f' } }),
      result: ended({ type: 'result', result: {} }),
      raise: ended(failure, argument ? [{ call, state: argument, status: null }] : []),
      cancel: { type: 'cancelled', reason: '' },
      occurred: { type: 'settled', occurred: true, details: {} },
      not_occurred: { type: 'settled', occurred: false, details: {} },
    };
    op = transition(op, (events[name] ?? { type: name }) as OperationEvent, facts)?.next ?? op;
  }
  return `${op.status}: ${op.calls.map(({ state }) => state).join(' ')}`;
}

it.each([
  ['plan:ab claim:a', 'waiting: held held'],
  ['claim:a', 'queued: '],
  ['ask approve claim:a', 'queued: '],
  ['plan:ab approve claim:b', 'queued: approved approved'],
  ['plan:ab approve claim:c', 'queued: approved approved'],
  ['plan:ab approve:1.1 claim:a', 'queued: skipped approved'],
  ['plan:ab approve claim:a claim:b', 'running: unknown approved'],
  ['plan:ab approve claim:a sent claim:a', 'running: sent approved'],
  ['plan:ab approve claim:a sent rival:b', 'running: sent approved'],
  ['plan:ab approve claim:a sent claim:b rejected result', 'succeeded: sent rejected'],
  ['plan:ab approve claim:a rejected raise', 'failed: rejected not_reached'],
  ['plan:ab approve claim:a sent raise', 'partial: sent not_reached'],
  ['plan:ab approve claim:a sent lost claim:b', 'running: sent unknown'],
  ['plan:ab approve claim:a lost claim:a', 'uncertain: unknown not_reached'],
  ['plan:ab approve claim:a lost raise:sent', 'partial: sent not_reached'],
  ['plan:ab approve claim:a plan:c', 'uncertain: unknown not_reached'],
  ['plan:a approve claim:a not_sent claim:a stale lost', 'uncertain: unknown'],
  ['plan:a approve claim:a not_sent lost claim:a sent result', 'succeeded: sent'],
  ['plan:ab approve claim:a sent plan:cb claim:b', 'waiting: sent replaced held held'],
  ['plan:ab approve claim:a sent plan:c deny', 'partial: sent not_reached not_reached'],
  ['plan:ab approve claim:a sent plan:c wait:9000 approve claim:c', 'running: sent not_reached unknown'],
  ['plan:ab approve claim:a sent wait:3600 claim:b', 'partial: sent not_reached'],
  ['plan:a approve wait:3500 ask approve wait:100 claim:a', 'expired: not_reached'],
  ['plan:a wait:86400 approve due', 'expired: not_reached'],
  ['plan:a approve withdraw claim:a', 'cancelled: not_reached'],
  ['plan:ab approve claim:a cancel sent claim:b', 'partial: sent not_reached'],
  ['plan:a approve claim:a cancel sent plan:b', 'partial: sent not_reached'],
  ['plan:a approve claim:a lost occurred', 'succeeded: sent'],
  ['plan:ab approve claim:a sent claim:b lost wait:65 not_occurred', 'partial: sent not_sent'],
  ['plan:a approve claim:a lost wait:65 not_occurred', 'failed: not_sent'],
  ['plan:Ab approve claim:A lost claim:b', 'queued: unknown approved'],
  ['plan:Ab approve claim:A lost claim:A sent claim:b sent result', 'succeeded: sent sent'],
  ['plan:A approve claim:A lost claim:A raise:rejected claim:A raise:not_sent', 'uncertain: unknown'],
  ['plan:A approve claim:A wait:596 due', 'uncertain: unknown'],
  ['plan:ab restored', 'uncertain: unknown unknown'],
  ['allowed:a', 'queued: approved'],
  ['forgot:a', 'waiting: held'],
  ['withdraw allowed:a', 'cancelled: not_reached'],
  [`${'allowed:a '.repeat(33)}due`, `failed: ${'replaced '.repeat(31)}not_reached`],
])('after "%s", a planned operation is %s', (story, expected) => expect(after(story)).toBe(expected));
