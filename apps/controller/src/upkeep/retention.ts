import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Database } from '@tokenward/database';
import { Log } from '@tokenward/service';
import { Settings } from '../settings.js';
import { ENDED } from './statuses.js';

const DAY_MS = 86_400_000;
/** An upload that has not been admitted by then never will be. */
const ADMISSION_MS = 600_000;
const BATCH = { operations: 1_000, files: 20 };
/** Lets calls through between batches, which matters most in the embedded database's one session. */
const PAUSE_MS = 50;

/** Deletes what has had its time. It never touches the audit log. Several Controllers may run it at once. */
@Injectable()
export class Retention {
  constructor(
    private readonly settings: Settings,
    private readonly log: Log,
    private readonly db: Database,
  ) {}

  async tidy(signal: AbortSignal): Promise<void> {
    const lapsed = { where: { expires_at: { lt: new Date() } } };
    await this.db.session.deleteMany(lapsed);
    await this.db.invitation.deleteMany(lapsed);
    await this.db.guess.deleteMany(lapsed);
    await this.db.challenge.deleteMany(lapsed);
    await this.db.package.deleteMany({
      where: { admitted: null, created_at: { lt: new Date(Date.now() - ADMISSION_MS) } },
    });
    const files = await inBatches(
      BATCH.files,
      signal,
      () =>
        this.db.$executeRaw`
        DELETE FROM files WHERE id = ANY(ARRAY(
          SELECT id FROM files WHERE expires_at < ${new Date()} LIMIT ${BATCH.files} FOR UPDATE SKIP LOCKED))`,
    );
    let operations = 0;
    if (this.settings.retentionDays > 0) {
      for (const { id } of await this.db.workspace.findMany({ select: { id: true } }))
        operations += await this.#deleteEnded(id, signal);
    }
    if (files + operations > 0) this.log.info({ operations, files }, 'Old records were deleted.');
  }

  /** Walks the index on (workspace_id, created_at) once: each batch starts where the last one ended. */
  #deleteEnded(workspace: string, signal: AbortSignal): Promise<number> {
    const cutoff = new Date(Date.now() - this.settings.retentionDays * DAY_MS);
    let from = new Date(0);
    return inBatches(BATCH.operations, signal, async () => {
      const [{ count, last }] = await this.db.$queryRaw<[{ count: number; last: Date | null }]>`
        WITH gone AS (
          DELETE FROM operations WHERE id = ANY(ARRAY(
            SELECT id FROM operations
            WHERE workspace_id = ${workspace} AND created_at >= ${from} AND created_at < ${cutoff}
              AND updated_at < ${cutoff} AND status::text = ANY(${ENDED})
            ORDER BY created_at LIMIT ${BATCH.operations} FOR UPDATE SKIP LOCKED))
          RETURNING created_at)
        SELECT count(*)::int, max(created_at) AS last FROM gone`;
      from = last ?? from;
      return count;
    });
  }
}

async function inBatches(size: number, signal: AbortSignal, batch: () => Promise<number>): Promise<number> {
  let total = 0;
  while (!signal.aborted) {
    const count = await batch();
    total += count;
    if (count < size) break;
    await sleep(PAUSE_MS);
  }
  return total;
}
