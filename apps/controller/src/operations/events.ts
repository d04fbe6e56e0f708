import type {
  ActionContract,
  Actor,
  Answer,
  AuditEventType,
  HumanRequest,
  JsonObject,
  OperationError,
  Write,
  WriteOutcome,
} from '@tokenward/contracts';
import { type AuditEvent, auditEvent } from '@tokenward/contracts';
import type { Operation } from './operation.js';

/** How an attempt ended, once its result or request has been validated. */
export type Outcome =
  | { type: 'result'; result: JsonObject }
  | { type: 'request'; request: HumanRequest }
  | { type: 'failure'; error: OperationError };

/** Everything that can happen to an operation. One that names an attempt counts only while that is the current one. */
export type OperationEvent =
  // From Team. `approved` is the wording that the person approved, for the audit log.
  | { type: 'started'; attempt: number }
  | { type: 'claimed'; attempt: number; runner: string; write: Write; timeLimitMs: number; approved?: string }
  | { type: 'ended'; attempt: number; runner: string; outcome: Outcome; writes: WriteOutcome[] }
  // From a person. A Stored Input is answered with no `value`, and the next attempt starts once it has been `stored`.
  | {
      type: 'answered';
      attempt: number;
      person: Actor;
      value?: Answer['value'];
      credentials: Operation['credentials'];
    }
  | { type: 'stored'; attempt: number; credentials: Operation['credentials'] }
  | { type: 'denied'; attempt: number; person: Actor }
  | { type: 'cancelled'; reason: string; details?: JsonObject }
  // From a person or a verifier.
  | { type: 'settled'; occurred: boolean; result?: JsonObject; details: JsonObject }
  // From the Controller itself: a time may have come, the queue is known to be gone, or the database is a copy.
  | { type: 'due' }
  | { type: 'lost' }
  | { type: 'restored' };

/** All else that a transition depends on. */
export interface Facts {
  now: number;
  action: Pick<ActionContract, 'effect' | 'idempotency' | 'verifier'>;
  /** Why the operation may not go on, if its caller, its approver, its Assistant or its connection is gone. */
  withdrawn?: string;
  attemptMs: number;
  requestMs: number;
}

export interface Change {
  next: Operation;
  /** They commit with it. */
  audit: [type: AuditEventType, details: JsonObject][];
  /** What to do once it has committed: queue the current attempt, or ask the verifier. */
  followUp?: 'dispatch' | 'verify';
}

export function eventsOf({ next, audit }: Change): AuditEvent[] {
  return audit.map(([type, details]) => auditEvent(next.workspace_id, type, details, next.id));
}
