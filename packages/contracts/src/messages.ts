import type { AuditEvent } from './audit.js';
import type { Authorization, Contract } from './contract.js';
import type { Checked } from './diagnostic.js';
import type { AttemptOutcome, WriteOutcome } from './operation.js';
import type { PythonTarget } from './project.js';

// What travels on the queues. None of it is secret, and all of it is signed.

interface GrantBase {
  workspace_id: string;
  /** The person or key on whose behalf it runs. Team shares its slots out by this and the workspace. */
  caller_id: string;
  /** Of the Assistant's package. */
  digest: string;
  /** The version of the operator's stored providers, if there are any. */
  providers?: string;
  /** Seconds since the epoch. */
  exp: number;
}

/** The Controller's permission to derive one package's contract. */
export interface DeriveGrant extends GrantBase {
  purpose: 'derive';
}

/** The ids of the vault's rows that an attempt may use. */
export interface Credentials {
  /** By provider. */
  connections: Record<string, string>;
  /** By the Stored Input's id in the manifest; only those that are held. */
  stored_inputs: Record<string, string>;
}

/** The Controller's permission to run one attempt. It is all that Team and the broker go by. */
export interface AttemptGrant extends GrantBase, Credentials {
  purpose: 'attempt';
  assistant: string;
  action: string;
  operation_id: string;
  attempt: number;
  /** The SHA-256 hex of the job's `invocation`. */
  invocation_digest: string;
  /** What a person gave for this operation. */
  authorization: Authorization | null;
  /** The person whose own accounts it uses. Without one, only shared credentials are released. */
  personal?: string;
  /** An owner has marked the Action, a remote tool, as a read. */
  marked_read?: boolean;
  /** Whether the operation has a record that this attempt must go on from. */
  recorded: boolean;
  /** How long the attempt may take once it has started. */
  time_limit_ms: number;
}

export type Grant = DeriveGrant | AttemptGrant;

/** The Controller's question to any Team: what it runs Actions with. It opens no package and no credential. */
export interface RuntimeGrant extends Pick<GrantBase, 'exp'> {
  purpose: 'runtime';
}

export interface InvocationJob {
  /** A signed {@link Grant} or {@link RuntimeGrant}. */
  grant: string;
  /** For an attempt, the JSON of an invocation frame with any file's content withheld. */
  invocation?: string;
  /** While traces are on. Nothing vouches for it, and nothing but a span depends on it. */
  traceparent?: string;
}

/** Sent only for an attempt that is slow enough for anybody to see it `running`. */
export interface StartReport {
  purpose: 'start';
  operation_id: string;
  attempt: number;
}

/** What a format 2 attempt printed, and where it failed. It has passed the echo check. */
export interface AttemptLog {
  printed?: string;
  stack?: string;
  /** It held a credential, so none of it was kept. */
  withheld?: boolean;
  /** The attempt ended with a plan, so what it says of its last writes has not happened. */
  planning?: boolean;
}

export interface EndReport {
  purpose: 'end';
  operation_id: string;
  attempt: number;
  /** Tells apart two workers that were handed the same attempt. */
  runner_id: string;
  outcome: AttemptOutcome;
  /** What became of each write that the runner asked to claim. */
  writes: WriteOutcome[];
  /** The JSON of a `Replay` for the next attempt, if this one held a write, asked or paused. */
  replay?: string;
  log?: AttemptLog;
  /** Every event of the attempt, so that they commit with its end. */
  events: AuditEvent[];
  /** Of the attempt's span, so that an attempt that follows at once joins the same trace. */
  traceparent?: string;
}

export interface DeriveReport {
  purpose: 'derive';
  workspace_id: string;
  digest: string;
  contract: Checked<Contract>;
}

export interface RuntimeReport {
  purpose: 'runtime';
  /** Null where Python Actions cannot run. */
  python: PythonTarget | null;
}

export type Report = StartReport | EndReport | DeriveReport | RuntimeReport;
