import { Problem } from '@tokenward/service';

/** A whole office may share one address. */
const MOST_PENDING = { fromOne: 200, inAll: 20_000 };

/** Anyone may begin a sign-in, so the unfinished ones are bounded. */
export function requireRoom(fromOne: number, inAll: number): void {
  if (fromOne < MOST_PENDING.fromOne && inAll < MOST_PENDING.inAll) return;
  throw new Problem('rate_limited', 'Too many sign-ins were begun and not finished. Try again shortly.', {
    retry_after: 60,
  });
}
