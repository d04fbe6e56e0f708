import type { Count } from '@tokenward/queue';
import { Problem } from '@tokenward/service';

/** Refuses a request whose count is over the limit, or could not be taken. */
export async function refuseOverLimit(
  counting: Promise<Count>,
  limit: number,
  detail: string,
): Promise<void> {
  const { consumedPoints, msBeforeNext } = await counting.catch(() => {
    throw new Problem('unavailable', 'The queue does not answer.');
  });
  if (consumedPoints > limit)
    throw new Problem('rate_limited', detail, { retry_after: Math.ceil(msBeforeNext / 1000) });
}
