import { Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import { versionOf } from '@tokenward/catalog';
import { type Actor, actorOf, LIMITS } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { ID_RULE, isId } from '@tokenward/schemas';
import { Log, Problem } from '@tokenward/service';
import { Broker } from '../platform/broker.service.js';
import { Scheduler } from '../platform/scheduler.service.js';
import { Settings } from '../platform/settings.js';
import { Waiters } from '../platform/waiters.service.js';

const CHANGED = 'providers';
/** How often the stored providers are read again, in case a notification of a change was lost. */
const LOOK_MS = 5_000;

/** The operator's own providers: has the broker store them, and keeps this Controller's catalog in step. */
@Injectable()
export class StoredProviders implements OnModuleInit, OnApplicationBootstrap {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly broker: Broker,
    private readonly scheduler: Scheduler,
    private readonly waiters: Waiters,
    private readonly log: Log,
  ) {}

  onModuleInit(): Promise<void> {
    return this.#refresh();
  }

  onApplicationBootstrap(): void {
    this.scheduler.every(LOOK_MS, () => this.#refresh());
    this.waiters.listen(CHANGED, () => void this.#refresh().catch(() => undefined));
  }

  /** Without a `file` it removes the provider. Gives the workspaces whose connections it ended. */
  async set(
    actor: Actor,
    provider: string,
    file: object | undefined,
    disconnect: boolean,
  ): Promise<string[]> {
    if (!isId(provider)) throw new Problem('invalid_request', `A provider's id is ${ID_RULE}.`);
    const definition = file && JSON.stringify(file);
    if (Buffer.byteLength(definition ?? '') > LIMITS.providerBytes)
      throw new Problem('too_large', `A provider has at most ${LIMITS.providerBytes / 1024} KiB.`);
    const { ended } = await this.broker.post('/controller/providers/set', {
      provider,
      definition,
      disconnect,
      actor: actorOf(actor),
    });
    await this.#refresh();
    this.waiters.wakeAll(CHANGED);
    return [...new Set(ended.map(({ workspace_id }) => workspace_id))];
  }

  async #refresh(): Promise<void> {
    const table = this.db.storedProvider;
    const known = await table.findMany({ omit: { definition: true } });
    await this.settings.providers.catchUp(versionOf(known), () => table.findMany(), this.log);
  }
}
