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

/** The statuses in which an operation moves on without anybody's help. */
export const LIVE_STATUSES = ['queued', 'running'] as const satisfies OperationStatus[];

export function isLive(status: OperationStatus): boolean {
  return status === 'queued' || status === 'running';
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
