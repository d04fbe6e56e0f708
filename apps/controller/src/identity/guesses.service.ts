import { Injectable } from '@nestjs/common';
import { Database } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import { RateLimiterPostgres, type RateLimiterRes } from 'rate-limiter-flexible';

/** Limits wrong guesses at a password or code. The counts are in the database, so no restart resets them. */
@Injectable()
export class Guesses {
  readonly #counts: RateLimiterPostgres;

  constructor(db: Database) {
    const table = { storeClient: db.pool, storeType: 'pool', tableName: 'guesses', tableCreated: true };
    this.#counts = new RateLimiterPostgres({
      ...table,
      keyPrefix: '',
      points: 1,
      duration: 15 * 60,
      clearExpiredByTimeout: false,
    });
  }

  /**
   * Runs `guess` unless one of the subjects has used up its limit. A guess is counted before it runs and forgiven
   * unless it was wrong, so that many at once cannot slip under the limit.
   */
  async limited(limits: Record<string, number>, guess: () => Promise<boolean>): Promise<boolean> {
    // Read first, so that a flood which is locked out already causes no writes.
    for (const [subject, limit] of Object.entries(limits))
      refuseOver(limit - 1, await this.#counts.get(subject));
    const counted: string[] = [];
    let wrong = false;
    try {
      for (const [subject, limit] of Object.entries(limits)) {
        const count = await this.#counts.penalty(subject);
        counted.push(subject);
        refuseOver(limit, count);
      }
      wrong = !(await guess());
      return !wrong;
    } finally {
      if (!wrong) for (const subject of counted) await this.#counts.reward(subject);
    }
  }
}

function refuseOver(limit: number, count: RateLimiterRes | null): void {
  if (!count || count.consumedPoints <= limit) return;
  const detail = `Too many wrong tries. Try again in ${Math.ceil(count.msBeforeNext / 60_000)} minutes.`;
  throw new Problem('rate_limited', detail, { retry_after: Math.ceil(count.msBeforeNext / 1000) });
}
