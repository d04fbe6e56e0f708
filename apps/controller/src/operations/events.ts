import type {
  ActionContract,
  Actor,
  Answer,
  AuditEventType,
  HeldWrite,
  HumanRequest,
  JsonObject,
  OperationError,
  Plan,
  Write,
  WriteOutcome,
} from '@tokenward/contracts';
import { type AuditEvent, auditEvent, operationDetails } from '@tokenward/contracts';
import type { OperationPayload, OperationRecord, RuleUse } from '@tokenward/database';
import type { Decision, Description } from '@tokenward/plans';
import { accountHolder, type Operation } from './operation.js';

export interface DescribedPlan extends Plan {
  writes: (HeldWrite & Pick<Description, 'title' | 'authorization'>)[];
}

/** How an attempt ended, once its result or request has been validated. */
export type Outcome =
  | { type: 'result'; result: JsonObject; files?: Operation['files'] }
  | { type: 'request'; request: HumanRequest }
  | { type: 'plan'; plan: DescribedPlan }
  | { type: 'failure'; error: OperationError };

/** Everything that can happen to an operation. One that names an attempt counts only while that is the current one. */
export type OperationEvent =
  // From Team. `approved` is the wording that the person approved, for the audit log.
  | { type: 'started'; attempt: number }
  | { type: 'claimed'; attempt: number; runner: string; write: Write; timeLimitMs: number; approved?: string }
  | { type: 'replied'; attempt: number; runner: string; outcome: WriteOutcome }
  | {
      type: 'ended';
      attempt: number;
      runner: string;
      outcome: Outcome;
      writes: WriteOutcome[];
      replay?: string;
    }
  // From a person. A Stored Input is answered with no `value`, and the next attempt starts once it has been `stored`.
  | {
      type: 'answered';
      attempt: number;
      person: Actor;
      value?: Answer['value'];
      /** The ids of the plan's writes that are left out. */
      skip?: string[];
      credentials: Operation['credentials'];
    }
  | { type: 'stored'; attempt: number; credentials: Operation['credentials'] }
  | { type: 'denied'; attempt: number; person: Actor; reason?: string }
  | { type: 'cancelled'; reason: string; details?: JsonObject }
  // From a person or a verifier.
  | { type: 'settled'; occurred: boolean; result?: JsonObject; details: JsonObject }
  // From the Controller itself: a time may have come, the queue is known to be gone, or the database is a copy.
  | { type: 'due' }
  | { type: 'lost' }
  | { type: 'restored' };

export type Event<Type> = Extract<OperationEvent, { type: Type }>;

/** All else that a transition depends on. */
export interface Facts {
  now: number;
  action: Pick<ActionContract, 'effect' | 'idempotency' | 'verifier'>;
  /** Why the operation may not go on, if its caller, its approver, its Assistant or its connection is gone. */
  withdrawn?: string;
  /** Whether the Action's writes need a plan, and what the rules say of the one that has just come or is to be sent. */
  planned: boolean;
  decision?: Decision & { uses: RuleUse[] };
  attemptMs: number;
  requestMs: number;
  planMs: number;
}

/** What must hold as a new operation is stored: the facts that it was made from, and room in its caller's queue. */
export interface Premise {
  json: string;
  queueLimit: number;
}

export interface Change {
  next: Operation;
  premise?: Premise;
  /** These, and the rows below, commit with it. */
  audit: [type: AuditEventType, details: JsonObject][];
  payloads?: Omit<OperationPayload, 'operation_id'>[];
  records?: Omit<OperationRecord, 'operation_id'>[];
  uses?: RuleUse[];
  /** What to do once it has committed: queue the current attempt, or ask the verifier. */
  followUp?: 'dispatch' | 'verify';
}

export function eventsOf({ next, audit }: Change): AuditEvent[] {
  return audit.map(([type, details]) =>
    auditEvent(next.workspace_id, type, operationDetails(type, details, accountHolder(next)), next.id),
  );
}
