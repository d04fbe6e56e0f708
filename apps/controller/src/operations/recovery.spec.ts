import { describe, expect, it } from '@jest/globals';
import type { Idempotency } from '@tokenward/contracts';
import fc from 'fast-check';
import { recovery } from './recovery.js';

const idempotency = { retention_seconds: 60 } as Idempotency;
const fresh = { written: false, repeatable: true, retries: 0, first_claim_at: new Date(0) };
const lostWrite = { code: 'attempt_lost', wrote: true } as const;

describe('after an attempt with no result', () => {
  it('repeats a write only under a key that the provider still remembers', () => {
    const row = fc.record({
      written: fc.boolean(),
      repeatable: fc.boolean(),
      retries: fc.nat(6),
      first_claim_at: fc.constant(new Date(0)),
    });
    const action = fc.record({
      effect: fc.constantFrom('mutating', 'read_only'),
      idempotency: fc.constantFrom(idempotency, undefined),
    });
    const ending = fc.record({
      code: fc.constantFrom('attempt_lost', 'action_failed', 'timed_out'),
      wrote: fc.boolean(),
    });
    fc.assert(
      fc.property(row, action, ending, fc.nat(120_000), (row, action, ending, now) => {
        const plan = recovery(row, action, ending, now);
        if (!row.written && !ending.wrote) return plan.next !== 'doubt';
        if (plan.next === 'retry')
          return (
            plan.written &&
            row.repeatable &&
            action.idempotency !== undefined &&
            now < plan.latest &&
            plan.latest === 60_000
          );
        return plan.next === (action.effect === 'mutating' ? 'doubt' : 'fail');
      }),
      { seed: 1, numRuns: 2_000 },
    );
  });

  it('retries within the retention, and not after it', () => {
    expect(recovery(fresh, { effect: 'mutating', idempotency }, lostWrite, 1_000).next).toBe('retry');
    expect(recovery(fresh, { effect: 'mutating', idempotency }, lostWrite, 59_000).next).toBe('doubt');
  });
});
