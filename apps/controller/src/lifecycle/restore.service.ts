import { Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import { auditEvent, INSTALLATION_LOG } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { Log } from '@tokenward/service';
import { Assistants } from '../assistants/assistants.service.js';
import { People } from '../identity/people.service.js';
import { eventsOf } from '../operations/events.js';
import { actionFacts } from '../operations/facts.js';
import { OperationsRepository } from '../operations/operations.repository.js';
import { transition } from '../operations/transition.js';
import { Scheduler } from '../platform/scheduler.service.js';
import { adopt, Watermark } from '../platform/watermark.service.js';

const LOOK_MS = 1_000;

/** Notices a restored database: before anything else runs, and also if it is swapped under a running Controller. */
@Injectable()
export class Restore implements OnModuleInit, OnApplicationBootstrap {
  constructor(
    private readonly log: Log,
    private readonly db: Database,
    private readonly scheduler: Scheduler,
    private readonly watermark: Watermark,
  ) {}

  async onModuleInit(): Promise<void> {
    // Nothing shows what happened while no Controller ran, so a restore cannot be ruled out.
    if ((await this.#look()) === 'unproven') {
      const stopped = await stopUnfinished(this.db);
      this.log.warn(
        stopped,
        'Redis has lost its data, so the database may be a copy. Nothing unfinished runs.',
      );
    }
    await this.watermark.raise();
  }

  onApplicationBootstrap(): void {
    this.scheduler.every(LOOK_MS, async () => (await this.#look()) === 'live' || this.watermark.raise());
  }

  async #look(): Promise<string> {
    const { state, seen } = await this.watermark.compare();
    if (state === 'new') await this.watermark.begin();
    if (state === 'restored')
      this.log.warn(`The database is a restored copy. ${await afterRestore(this.db, seen)}`);
    return state;
  }
}

/** Makes a restored database safe to run on, and says what it did. It can be run again. */
export async function afterRestore(db: Database, watermark?: number): Promise<string> {
  const { uncertain, failed } = await stopUnfinished(db);
  await db.change(async (tx, audit) => {
    // Each of these may have been used or withdrawn since the backup.
    await tx.session.deleteMany();
    await tx.invitation.deleteMany();
    await tx.challenge.deleteMany();
    await tx.oAuthRecord.deleteMany({ where: { model: { not: 'Client' } } });
    await tx.ssoFlow.deleteMany();
    await tx.terminalSignIn.deleteMany();
    await adopt(tx, watermark);
    audit(auditEvent(INSTALLATION_LOG, 'installation.restored', {}));
    for (const { id } of await tx.workspace.findMany({ where: { deleted: false } }))
      audit(auditEvent(id, 'workspace.restored', {}));
  });
  const due = await db.connection.findMany({ where: { broken: false, refresh_at: { lt: new Date() } } });
  return [
    `Unfinished operations: ${uncertain} now uncertain, ${failed} read-only now failed. None will run again.`,
    'Everyone is signed out, and open invitations are withdrawn.',
    ...due.map(
      ({ workspace_id, assistant, provider }) =>
        `${workspace_id}/${assistant} may need connecting to ${provider} again: its token has come due for renewal.`,
    ),
  ].join('\n');
}

/** It needs no queue and no keys, so that it can run as a command before any app starts. */
async function stopUnfinished(db: Database): Promise<{ uncertain: number; failed: number }> {
  const [operations, assistants] = [new OperationsRepository(db), new Assistants(db, new People(db))];
  const counts = { uncertain: 0, failed: 0 };
  for (let left; (left = await operations.unfinished()).length > 0;) {
    for (const { id } of left) {
      const operation = await operations.find(id);
      if (!operation) continue;
      const release = await assistants.release(operation);
      const facts = actionFacts(release, operation, { attemptMs: Infinity, requestMs: 0, planMs: 0 });
      const change = transition(operation, { type: 'restored' }, facts);
      if (change && (await operations.save(change, eventsOf(change), operation)))
        counts[change.next.status === 'failed' ? 'failed' : 'uncertain']++;
    }
  }
  return counts;
}
