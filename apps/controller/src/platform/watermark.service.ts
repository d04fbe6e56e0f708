// How a restored database is told from the live one. A dump that is loaded, or an embedded folder that is copied, has
// another fingerprint. A copy of a server's own files has the same, so a watermark is also kept in Redis: it rises
// before every write, and a copy is left behind it.
import { Injectable } from '@nestjs/common';
import { Database, Prisma, type Transaction } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import { Problem } from '@tokenward/service';

const FINGERPRINT = Prisma.raw(`concat_ws(' ', (pg_control_system()).system_identifier,
  (SELECT oid FROM pg_database WHERE datname = current_database()),
  'installation'::regclass::oid, current_setting('tokenward.folder_id', true))`);

/** Makes this copy the live one. The watermark follows the clock, so it passes any that another copy has reached. */
export async function adopt(tx: Transaction, atLeast = 0): Promise<void> {
  await tx.$executeRaw`
    UPDATE installation SET fingerprint = ${FINGERPRINT}, watermark = greatest(watermark, ${Math.max(atLeast, Date.now())}::bigint)`;
}

@Injectable()
export class Watermark {
  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
  ) {}

  /** `new` has never run with a watermark. `unproven` is not known to be a copy, but Redis has lost its side. */
  async compare(): Promise<{ state: 'live' | 'new' | 'restored' | 'unproven'; seen: number }> {
    // The watermark rises in the database before it does in Redis. So if Redis is read first, only a copy can be behind.
    const seen = await this.queues.watermark();
    const [row] = await this.db.prepared<{ same: boolean | null; behind: boolean }>`
      SELECT fingerprint = ${FINGERPRINT} AS same, watermark < ${seen ?? 0} AS behind FROM installation`;
    if (!row || row.behind || row.same === false) return { state: 'restored', seen: seen ?? 0 };
    if (row.same === null) return { state: 'new', seen: 0 };
    return {
      state: (seen ?? (await this.queues.watermark())) === undefined ? 'unproven' : 'live',
      seen: seen ?? 0,
    };
  }

  async begin(): Promise<void> {
    // Redis first, so that another Controller that is starting never finds a fingerprint with no watermark.
    await this.queues.raiseWatermark(0);
    await adopt(this.db);
  }

  /** Comes between a write's claim and its sending, so that every copy without that claim is left behind. */
  async raise(): Promise<void> {
    const [row] = await this.db.prepared<{ watermark: number }>`
      UPDATE installation SET watermark = greatest(watermark + 1, ${Date.now()})
      WHERE fingerprint = ${FINGERPRINT} AND watermark >= ${(await this.queues.watermark()) ?? 0}
      RETURNING watermark::float8`;
    if (!row) throw new Problem('unavailable', 'The database has been restored, and is being made safe.');
    await this.queues.raiseWatermark(row.watermark);
  }
}
