import { type ActionContract, type Format, isAuthorization } from './contract.js';
import type { FetchReply, HeaderPairs } from './frames.js';
import type { Json } from './json.js';
import type { HttpMethod } from './manifest.js';

/** Whether an Action's writes are held until they are approved. Only format 1 has Actions whose writes go straight out. */
export function isPlanned(
  format: Format,
  action: Pick<ActionContract, 'effect' | 'stored_inputs' | 'human_requests'>,
): boolean {
  if (action.effect !== 'mutating') return false;
  return format === 2 || (action.stored_inputs.length > 0 && !action.human_requests.some(isAuthorization));
}

/** A write exactly as it would be sent, but for its credentials. */
export interface WriteRequest {
  method: HttpMethod;
  url: string;
  headers: HeaderPairs;
  /** Base64. */
  body?: string;
}

export interface HeldWrite {
  /** The digest of its request, and how many equal calls came before it in the attempt. */
  key: string;
  request: WriteRequest;
  /** The resource as Team read it, or null if the provider has none. Absent if it was not read, or could not be. */
  before?: Json;
  /** Whether it carries the Action's declared idempotency key. */
  keyed: boolean;
}

export interface Plan {
  writes: HeldWrite[];
  /** The Action returned, so no more is known to follow. */
  complete: boolean;
  /** The Action's own words. */
  note?: string;
  /**
   * Why it follows another: a resource has `changed`, the Action made other writes than were approved (`diverged`), or
   * it did not make again one that has been sent (`forgot`), which this plan may therefore repeat in other bytes.
   */
  again?: 'changed' | 'diverged' | 'forgot';
}

/** What was delivered to the Action, a call's reply or a timer, and what its two clocks then read. */
export type Step = [key: string | null, now: number, elapsed: number];

/** How an attempt went, up to its first held write or its question. */
export interface Replay {
  /** The clock when the Action began. */
  start: number;
  steps: Step[];
  /** By the call's key. The replies of writes are kept with the writes. */
  replies: Record<string, FetchReply>;
}

export interface RecordedWrite extends Pick<HeldWrite, 'key' | 'before'> {
  /** An `unknown` one is there to be sent again under its idempotency key. */
  state: 'approved' | 'unknown' | 'skipped' | 'sent' | 'rejected';
  reply?: FetchReply;
}

/** All that an attempt needs in order to go on from where the operation stands. */
export interface OperationRecord {
  replay?: Replay;
  /** In the order of their plans. */
  writes: RecordedWrite[];
  /** What the operation's writes take of its record's limit, without their replies. */
  bytes: number;
}
