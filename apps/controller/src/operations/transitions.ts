import { LIVE_STATUSES as LIVE, type OperationStatus } from '@tokenward/contracts';

/** Every way in which an operation's status changes while the apps run. A restore has its own rule. */
export const TRANSITIONS = {
  start: { from: ['queued'], to: 'running' },
  retry: { from: LIVE, to: 'queued' },
  // An uncertain operation is settled by its verifier, by a person, or by a late word from the runner that wrote.
  succeed: { from: [...LIVE, 'uncertain'], to: 'succeeded' },
  fail: { from: [...LIVE, 'uncertain'], to: 'failed' },
  doubt: { from: LIVE, to: 'uncertain' },
  suspend: { from: LIVE, to: 'waiting' },
  resume: { from: ['waiting'], to: 'queued' },
  deny: { from: ['waiting'], to: 'denied' },
  expire: { from: ['waiting'], to: 'expired' },
  cancel: { from: [...LIVE, 'waiting'], to: 'cancelled' },
} as const satisfies Record<string, { from: readonly OperationStatus[]; to: OperationStatus }>;

export type Transition = keyof typeof TRANSITIONS;
