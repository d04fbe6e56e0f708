import { describe, expect, it } from '@jest/globals';
import { isUnfinished, type WriteState } from '@tokenward/contracts';
import fc from 'fast-check';
import type { Facts, OperationEvent, Outcome } from './events.js';
import type { Draft, Operation } from './operation.js';
import { accept, transition } from './transition.js';

const PERSON = { id: 'person', name: 'person@example.com' };
const DRAFT = {
  caller_kind: 'agent',
  assistant: 'a',
  action: 'b',
  input: '{}',
  credentials: [],
} as unknown as Draft;
const ACTIONS = {
  mutating: { effect: 'mutating' },
  read_only: { effect: 'read_only' },
  idempotent: { effect: 'mutating', idempotency: { retention_seconds: 600 } },
  verified: { effect: 'mutating', verifier: {} },
} as unknown as Record<string, Facts['action']>;

/** An operation, driven by words. `wait:N` lets N seconds pass; `withdraw` takes its key away. */
class Story {
  readonly facts: Facts;
  op: Operation;
  readonly audit: string[] = [];
  /** Each write that a runner was allowed to send. */
  readonly allowed: { attempt: number; runner: string; keyed: boolean; now: number }[] = [];

  constructor(action: string) {
    this.facts = {
      now: 0,
      action: ACTIONS[action]!,
      planned: false,
      attemptMs: 60_000,
      requestMs: 300_000,
      planMs: 0,
    };
    this.op = accept('id', DRAFT, this.facts).next;
  }

  step(word: string) {
    const [name, argument] = word.split(':') as [string, string?];
    if (name === 'wait') return void (this.facts.now += Number(argument) * 1000);
    if (name === 'withdraw') return void (this.facts.withdrawn = 'Its key is gone.');
    const event = this.event(name, argument);
    const change = transition(this.op, event, this.facts);
    if (change && event.type === 'claimed' && change.next.calls.length > this.op.calls.length)
      this.allowed.push({
        attempt: event.attempt,
        runner: event.runner,
        keyed: event.write.keyed,
        now: this.facts.now,
      });
    this.op = change?.next ?? this.op;
    this.audit.push(...(change?.audit ?? []).map(([type]) => type));
    return change;
  }

  private event(name: string, argument?: string): OperationEvent {
    const attempt = this.op.attempt - Number(argument === 'stale');
    const runner = argument === 'other' ? 'other' : 'runner';
    const open = this.op.calls.filter((call) => call.attempt === attempt);
    const state = (['rejected', 'not_sent', 'unknown'].includes(argument!) ? argument : 'sent') as WriteState;
    const ended = (outcome: object): OperationEvent => ({
      type: 'ended',
      attempt,
      runner,
      outcome: outcome as Outcome,
      writes: open.map(({ call }) => ({ call, state, status: null })),
    });
    const write = {
      call: open.length + 1,
      method: 'POST',
      host: 'h',
      path: '/',
      keyed: argument === 'keyed',
    };
    const events = {
      start: { type: 'started', attempt },
      claim: { type: 'claimed', attempt, runner, write, timeLimitMs: 60_000 },
      result: ended({ type: 'result', result: {} }),
      raise: ended({ type: 'failure', error: { code: 'action_failed', message: 'As asked.' } }),
      ask: ended({ type: 'request', request: { kind: 'approval', ordinal: 0, fingerprint: 'f' } }),
      approve: { type: 'answered', attempt, person: PERSON, value: true, credentials: [] },
      deny: { type: 'denied', attempt, person: PERSON },
      cancel: { type: 'cancelled', reason: 'As asked.' },
      occurred: { type: 'settled', occurred: true, details: {} },
      not_occurred: { type: 'settled', occurred: false, details: {} },
    } as Record<string, OperationEvent>;
    return events[name] ?? ({ type: name } as OperationEvent);
  }
}

describe('an operation', () => {
  it.each([
    ['mutating', 'start result', 'succeeded 1'],
    ['mutating', 'claim result', 'succeeded 1'],
    ['mutating', 'raise', 'failed 1'],
    ['mutating', 'claim raise', 'uncertain 1'],
    ['mutating', 'claim raise:rejected', 'failed 1'],
    ['mutating', 'claim raise:not_sent', 'failed 1'],
    ['mutating', 'claim result:unknown', 'uncertain 1'],
    ['mutating', 'claim ask', 'uncertain 1'],
    ['mutating', 'claim raise:other result:stale', 'running 1'],
    ['mutating', 'wait:124 due', 'queued 1'],
    ['mutating', 'wait:125 due', 'queued 2'],
    ['mutating', 'lost lost lost lost lost lost', 'failed 6'],
    ['mutating', 'claim wait:65 due', 'uncertain 1'],
    ['mutating', 'claim lost result', 'succeeded 1'],
    ['mutating', 'claim lost not_occurred', 'uncertain 1'],
    ['mutating', 'claim lost wait:65 not_occurred', 'failed 1'],
    ['mutating', 'claim lost occurred', 'succeeded 1'],
    ['mutating', 'cancel claim', 'cancelled 1'],
    ['mutating', 'claim cancel', 'running 1'],
    ['mutating', 'withdraw claim', 'cancelled 1'],
    ['mutating', 'ask approve deny', 'queued 2'],
    ['mutating', 'ask deny approve', 'denied 1'],
    ['mutating', 'ask wait:300 approve due', 'expired 1'],
    ['mutating', 'ask withdraw approve', 'cancelled 1'],
    ['mutating', 'ask approve wait:3599 claim', 'running 2'],
    ['mutating', 'ask approve wait:3600 claim', 'expired 2'],
    ['mutating', 'ask approve wait:3600 due', 'expired 2'],
    ['mutating', 'ask restored approve', 'uncertain 1'],
    ['mutating', 'claim restored result', 'uncertain 1'],
    ['read_only', 'restored', 'failed 1'],
    ['read_only', 'claim raise', 'failed 1'],
    ['read_only', 'claim lost', 'failed 1'],
    ['idempotent', 'claim:keyed raise:unknown', 'queued 2'],
    ['idempotent', 'claim:keyed lost claim:keyed result', 'succeeded 2'],
    ['idempotent', 'claim:keyed lost result', 'uncertain 2'],
    ['idempotent', 'claim:keyed lost claim:keyed raise:rejected claim:keyed raise:rejected', 'uncertain 3'],
    ['idempotent', 'claim:keyed claim lost', 'uncertain 1'],
    ['idempotent', 'claim:keyed wait:596 due', 'uncertain 1'],
    ['idempotent', 'claim:keyed cancel lost', 'uncertain 1'],
  ])('of a %s Action, after "%s", is %s', (action, words, expected) => {
    const story = new Story(action);
    for (const word of words.split(' ')) story.step(word);
    expect(`${story.op.status} ${story.op.attempt}`).toBe(expected);
  });

  it('has its verifier asked three times at most, and only once the attempt can send nothing more', () => {
    const story = new Story('verified');
    const followUps = 'claim raise due wait:65 due due wait:125 due wait:125 due wait:125 due'
      .split(' ')
      .map((word) => story.step(word)?.followUp);
    expect(followUps.flatMap((followUp, index) => (followUp ? index : []))).toEqual([4, 7, 9]);
  });

  it('keeps its rules, whatever happens in whatever order', () => {
    const words =
      'start claim claim:keyed claim:keyed claim:other claim:stale result result:unknown result:other raise raise:unknown raise:rejected raise:stale ask approve approve deny cancel occurred not_occurred due due lost restored withdraw wait:70 wait:4000';
    const rules = (action: string, steps: string[]) => {
      const story = new Story(action);
      for (const word of steps) {
        const [before, allowed, audited] = [
          structuredClone(story.op),
          story.allowed.length,
          story.audit.length,
        ];
        const input = story.op;
        const change = story.step(word);
        const { op, facts } = story;
        expect(input).toEqual(before);
        expect(op.version).toBe(before.version + Number(Boolean(change)));
        // An end is final, and every change of status but a start is audited.
        if (!isUnfinished(before.status) && before.status !== 'uncertain') expect(change).toBeUndefined();
        if (op.status !== before.status && op.status !== 'running')
          expect(story.audit.slice(audited)).toContain(`operation.${op.status}`);

        const mayHaveWritten = op.calls.filter(({ state }) => state === 'sent' || state === 'unknown');
        if (mayHaveWritten.length > 0 && action !== 'read_only' && op.error_code !== 'not_occurred')
          expect(['queued', 'running', 'uncertain', 'succeeded']).toContain(op.status);

        const [write] = story.allowed.slice(allowed);
        if (!write) continue;
        expect([facts.withdrawn, story.audit.at(-1)]).toEqual([undefined, 'provider.call']);
        expect(op.approvals.filter(({ expires_at }) => Number(expires_at) <= facts.now)).toEqual([]);
        expect(
          story.allowed.filter(({ attempt, runner }) => attempt === write.attempt && runner !== write.runner),
        ).toEqual([]);
        const earlier = mayHaveWritten.filter(({ attempt }) => attempt < write.attempt);
        expect(earlier.filter(({ keyed }) => !keyed || action !== 'idempotent')).toEqual([]);
      }
    };
    const steps = fc.array(fc.constantFrom(...words.split(' ')), { minLength: 4, maxLength: 12 });
    fc.assert(fc.property(fc.constantFrom(...Object.keys(ACTIONS)), steps, rules), {
      seed: 1,
      numRuns: 1_000,
    });
  });
});
