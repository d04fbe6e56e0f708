import type { ActionContract, OperationErrorCode } from '@tokenward/contracts';
import type { Operation as Row } from '@tokenward/database';

const MOST_RETRIES = { lost: 5, keyed: 2 };
/** A retry that would have less time than this is not worth starting. */
const LEAST_TIME_MS = 5_000;

export type Recovery = { next: 'retry'; written: boolean; latest: number } | { next: 'fail' | 'doubt' };

/** What follows an attempt that brought no result. This is the rule that keeps a write from happening twice. */
export function recovery(
  row: Pick<Row, 'written' | 'repeatable' | 'retries' | 'first_claim_at'>,
  action: Pick<ActionContract, 'effect' | 'idempotency'>,
  { code, wrote }: { code: OperationErrorCode; wrote: boolean },
  now: number,
): Recovery {
  if (!wrote && !row.written) {
    return code === 'attempt_lost' && row.retries < MOST_RETRIES.lost
      ? { next: 'retry', written: false, latest: Infinity }
      : { next: 'fail' };
  }
  if (action.effect === 'read_only') return { next: 'fail' };

  // The provider remembers the key for its retention, counted from the first write.
  const latest = Number(row.first_claim_at) + (action.idempotency?.retention_seconds ?? 0) * 1000;
  const harmless = action.idempotency !== undefined && row.repeatable && now + LEAST_TIME_MS < latest;
  const worthwhile = row.retries < MOST_RETRIES.keyed && code !== 'stored_input_rejected';
  return harmless && worthwhile ? { next: 'retry', written: true, latest } : { next: 'doubt' };
}
