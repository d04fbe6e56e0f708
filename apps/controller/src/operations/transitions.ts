import { LIVE_STATUSES as LIVE, type OperationStatus } from '@tokenward/contracts';

/** Every way in which an operation's status changes. */
export const TRANSITIONS = {
  start: { from: ['queued'], to: 'running' },
  retry: { from: LIVE, to: 'queued' },
  // The runner that holds the claim knows what happened, even if it says so late.
  succeed: { from: [...LIVE, 'uncertain'], to: 'succeeded' },
  fail: { from: [...LIVE, 'uncertain'], to: 'failed' },
  doubt: { from: LIVE, to: 'uncertain' },
  cancel: { from: [...LIVE, 'waiting'], to: 'cancelled' },
} as const satisfies Record<string, { from: readonly OperationStatus[]; to: OperationStatus }>;

export type Transition = keyof typeof TRANSITIONS;
