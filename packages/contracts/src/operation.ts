import type { HumanRequest } from './frames.js';
import type { JsonObject } from './json.js';

export const OPERATION_STATUSES = [
  'queued',
  'running',
  'waiting',
  'succeeded',
  'failed',
  'denied',
  'expired',
  'cancelled',
  'uncertain',
] as const;
export type OperationStatus = (typeof OPERATION_STATUSES)[number];

/** `uncertain` is neither ended nor unfinished: nothing more will run, but somebody has yet to settle it. */
export const ENDED_STATUSES: readonly OperationStatus[] = [
  'succeeded',
  'failed',
  'denied',
  'expired',
  'cancelled',
];

/** Whether it moves on without anybody's help. */
export function isLive(status: OperationStatus): boolean {
  return status === 'queued' || status === 'running';
}

export function isUnfinished(status: OperationStatus): boolean {
  return isLive(status) || status === 'waiting';
}

export type OperationErrorCode =
  | 'action_failed'
  | 'action_crashed'
  | 'timed_out'
  | 'out_of_memory'
  | 'protocol_violation'
  | 'invalid_result'
  | 'credential_echoed'
  | 'runtime_unavailable'
  | 'attempt_lost'
  | 'stored_input_rejected'
  | 'write_unknown'
  | 'not_occurred'
  | 'denied'
  | 'expired'
  | 'cancelled';

export interface OperationError {
  code: OperationErrorCode;
  message: string;
}

/** How one attempt ended. */
export type AttemptOutcome =
  | { type: 'result'; result: JsonObject }
  | { type: 'request'; request: HumanRequest }
  | { type: 'stored_input_rejected'; stored_input: string }
  | { type: 'failure'; error: OperationError };

/** A call that may write, as Team describes it before sending it. It holds no query, header or body. */
export interface Write {
  /** Its number among the attempt's calls. */
  call: number;
  method: string;
  host: string;
  path: string;
  /** Whether it carries the Action's declared idempotency key. */
  keyed: boolean;
  /** The Integration and the Stored Inputs that go on it. */
  credentials: string[];
  body_bytes: number;
  body_sha256: string;
}

/** `rejected` is the provider's definite no. After `unknown` the write may or may not have taken effect. */
export type WriteState = 'sent' | 'rejected' | 'unknown' | 'not_sent';

export interface WriteOutcome {
  call: number;
  state: WriteState;
  /** The provider's, if it replied. */
  status: number | null;
}
