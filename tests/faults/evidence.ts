// What the verdict is made from. The journal, the events and the chain are the product's word. The rest is what the
// provider, the agents, the people and the webhooks' receiver saw for themselves. Times are of one clock.
import type { Line } from './lines.js';
import type { Kind } from './tasks.js';

export interface ProviderCall {
  at: number;
  method: string;
  host: string;
  path: string;
  query: string;
  task?: number;
  step?: number;
  /** Whose token it bore. */
  account?: string;
  /** It was carried out, as its token was good. */
  accepted: boolean;
  write?: { operation: string; body: string; sha256: string; idempotencyKey?: string };
}

export interface Refresh {
  asked: number;
  answered: number;
  refused?: boolean;
  /** A call bore the token that it gave, so the broker had stored that. */
  used?: boolean;
}

/** One consent, and what came of it. */
export interface Connection {
  account: string;
  refreshes: Refresh[];
  /** What its page said, once that was not `connected`. */
  shown?: { state: string; problem: string | null };
}

/** A task, as its agent went through it. */
export interface Errand {
  kind: Kind;
  style: Line['style'];
  account: string;
  /** The last status that it heard, by operation. */
  told: Record<string, string>;
  /** Calls to which it got no answer. */
  silences: number;
  done: boolean;
}

export interface Approval {
  operation: string;
  at: number;
  /** As the card showed them, without those that were left out. Format 1 shows none. */
  writes?: { url: string; body?: string }[];
}

export interface Notice {
  id: string;
  type: string;
  operation: string | null;
  /** Of an audit event. */
  sequence?: number;
  verified: boolean;
}

export interface JournalEntry {
  id: string;
  task?: number;
  status: string;
  sent: number;
  unknown: number;
}

export interface LoggedEvent {
  type: string;
  operation: string | null;
  details: Record<string, string | number | boolean | undefined>;
}

export interface Evidence {
  calls: ProviderCall[];
  connections: Connection[];
  /** By the task's number. */
  errands: Errand[];
  approvals: Approval[];
  notices: Notice[];
  /** When a broker was killed. */
  deaths: number[];
  /** What did not come back after a fault, or stopped with it though it had a second copy. */
  stalls: string[];
  journal: JournalEntry[];
  events: LoggedEvent[];
  chain: { ok: boolean; broken_at?: number };
}
