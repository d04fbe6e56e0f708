import { type DynamicModule, Module, type OnApplicationShutdown } from '@nestjs/common';
import { Database } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import { Log } from '@tokenward/service';
import { Broker } from './broker.service.js';
import { HealthController } from './health.controller.js';
import { Health } from './health.service.js';
import { Scheduler } from './scheduler.service.js';
import { Settings } from './settings.js';
import { Waiters } from './waiters.service.js';
import { Watermark } from './watermark.service.js';

/** What every other module may inject. */
@Module({ controllers: [HealthController] })
export class PlatformModule implements OnApplicationShutdown {
  static with(settings: Settings, log: Log, queues: Queues, db: Database): DynamicModule {
    const providers = [
      { provide: Settings, useValue: settings },
      { provide: Log, useValue: log },
      { provide: Queues, useValue: queues },
      { provide: Database, useValue: db },
      ...[Broker, Health, Scheduler, Waiters, Watermark],
    ];
    return { module: PlatformModule, global: true, providers, exports: providers };
  }

  constructor(
    private readonly queues: Queues,
    private readonly broker: Broker,
  ) {}

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.queues.close(), this.broker.close()]);
  }
}
