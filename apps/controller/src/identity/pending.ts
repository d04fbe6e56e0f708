import { Problem } from '@tokenward/service';

/** Anyone may begin a sign-in. Past this many the oldest give way, since refusing new ones would lock everybody out. */
export const MOST_PENDING = 20_000;
/** A whole office may share one address. */
const MOST_FROM_ONE = 200;

export function requireRoom(fromOne: number): void {
  if (fromOne < MOST_FROM_ONE) return;
  throw new Problem('rate_limited', 'Too many sign-ins were begun and not finished. Try again shortly.', {
    retry_after: 60,
  });
}
