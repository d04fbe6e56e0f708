import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Database } from '@tokenward/database';
import { Log } from '@tokenward/service';
import { HistoryRepository } from '../operations/history.repository.js';
import { Broker } from '../platform/broker.service.js';
import { Scheduler } from '../platform/scheduler.service.js';
import { Settings } from '../platform/settings.js';

const DAY_MS = 86_400_000;
/** How often it runs. An upload that has not been admitted in this time never will be. */
const PERIOD_MS = 600_000;
const BATCH = { operations: 1_000, files: 20 };
/** Lets calls through between batches, which matters most in the embedded database's one session. */
const PAUSE_MS = 50;

/** Deletes what has had its time. It never touches the audit log. Several Controllers may run it at once. */
@Injectable()
export class Retention implements OnApplicationBootstrap {
  constructor(
    private readonly settings: Settings,
    private readonly log: Log,
    private readonly db: Database,
    private readonly broker: Broker,
    private readonly scheduler: Scheduler,
    private readonly history: HistoryRepository,
  ) {}

  onApplicationBootstrap(): void {
    this.scheduler.every(PERIOD_MS, (stopping) => this.#tidy(stopping));
  }

  async #tidy(stopping: AbortSignal): Promise<void> {
    const now = Date.now();
    const lapsed = { where: { expires_at: { lt: new Date(now) } } };
    await this.db.session.deleteMany(lapsed);
    await this.db.device.deleteMany(lapsed);
    await this.db.invitation.deleteMany(lapsed);
    await this.db.challenge.deleteMany(lapsed);
    await this.db.guess.deleteMany({ where: { expire: { lt: now } } });
    await this.db.package.deleteMany({
      where: { admitted: null, created_at: { lt: new Date(now - PERIOD_MS) } },
    });
    const files = await inBatches(BATCH.files, stopping, (limit) =>
      this.db.file.deleteMany({ ...lapsed, limit }),
    );

    let operations = 0;
    const cutoff = new Date(now - this.settings.retentionDays * DAY_MS);
    for (const { id } of this.settings.retentionDays > 0 ? await this.db.workspace.findMany() : []) {
      for (const personal of [false, true]) {
        let from = new Date(0);
        operations += await inBatches(BATCH.operations, stopping, async (limit) => {
          const deleted = await this.history.deleteEnded(id, personal, from, cutoff, limit);
          from = deleted.last ?? from;
          return deleted;
        });
      }
    }
    const gone = (await this.db.workspace.findMany({ where: { deleted: true } })).map(({ id }) => id);
    for (const id of gone) {
      operations += await inBatches(BATCH.operations, stopping, (limit) =>
        this.history.deleteLeft(id, limit),
      );
      // An attempt's last report needs its package.
      if (!(await this.history.hasAny(id))) await this.db.package.deleteMany({ where: { workspace_id: id } });
    }
    if (files + operations > 0) this.log.info({ operations, files }, 'Old records were deleted.');
    await this.#dismissRevocations(gone, stopping);
  }

  /** A `manual` one holds no token and only reminds a person, and a deleted workspace has nobody to dismiss it. */
  async #dismissRevocations(workspaces: string[], stopping: AbortSignal): Promise<void> {
    const reminders = await this.db.revocation.findMany({
      where: { workspace_id: { in: workspaces }, state: 'manual' },
      select: { workspace_id: true, id: true },
    });
    for (const reminder of reminders) {
      if (stopping.aborted) return;
      await this.broker.post('/controller/connections/dismiss-revocation', reminder);
    }
  }
}

async function inBatches(
  size: number,
  stopping: AbortSignal,
  batch: (size: number) => Promise<{ count: number }>,
): Promise<number> {
  let total = 0;
  while (!stopping.aborted) {
    const { count } = await batch(size);
    total += count;
    if (count < size) break;
    await sleep(PAUSE_MS);
  }
  return total;
}
