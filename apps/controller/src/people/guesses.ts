import { Injectable } from '@nestjs/common';
import { Database } from '@tokenward/database';
import { Problem } from '@tokenward/service';

const WINDOW_MS = 15 * 60_000;

/** Limits wrong guesses at a password or code. The counts are in the database, so no restart resets them. */
@Injectable()
export class Guesses {
  constructor(private readonly db: Database) {}

  /**
   * Runs `guess` unless one of the subjects has used up its limit. A guess is counted before it runs and forgiven
   * if it was right, so that many at once cannot slip under the limit.
   */
  async limited(limits: Record<string, number>, guess: () => Promise<boolean>): Promise<boolean> {
    const counted: string[] = [];
    const forgive = (): Promise<unknown> =>
      this.db.guess.updateMany({
        where: { subject: { in: counted }, count: { gt: 0 } },
        data: { count: { decrement: 1 } },
      });
    for (const [subject, limit] of Object.entries(limits)) {
      const now = new Date();
      const [row] = await this.db.$queryRaw<[{ count: number; expires_at: Date }]>`
        INSERT INTO guesses AS g VALUES (${subject}, 1, ${new Date(now.getTime() + WINDOW_MS)})
        ON CONFLICT (subject) DO UPDATE SET
          count = CASE WHEN g.expires_at > ${now} THEN g.count + 1 ELSE 1 END,
          expires_at = CASE WHEN g.expires_at > ${now} THEN g.expires_at ELSE excluded.expires_at END
        RETURNING count, expires_at`;
      counted.push(subject);
      if (row.count > limit) {
        await forgive();
        const seconds = Math.ceil((row.expires_at.getTime() - now.getTime()) / 1000);
        const detail = `Too many wrong tries. Try again in ${Math.ceil(seconds / 60)} minutes.`;
        throw new Problem('rate_limited', detail, { retry_after: seconds });
      }
    }
    if (!(await guess())) return false;
    await forgive();
    return true;
  }
}
