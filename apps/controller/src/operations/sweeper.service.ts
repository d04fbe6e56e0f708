import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Queues } from '@tokenward/queue';
import { Scheduler } from '../platform/scheduler.service.js';
import { Journal } from './journal.service.js';
import { OperationsRepository } from './operations.repository.js';
import { Settlements } from './settlements.service.js';

const SWEEP = { ms: 1_000, operations: 200 };

/** Takes over operations whose time has come. The database is the record, whatever became of the queue or Team. */
@Injectable()
export class Sweeper implements OnApplicationBootstrap {
  constructor(
    private readonly queues: Queues,
    private readonly scheduler: Scheduler,
    private readonly operations: OperationsRepository,
    private readonly journal: Journal,
    private readonly settlements: Settlements,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    // Queues that live in this process began empty, so there is no need to wait for their attempts to time out.
    if (!this.queues.durable)
      for (const { id, status } of await this.operations.unfinished())
        if (status !== 'waiting') await this.journal.applyTo(id, { type: 'lost' });
    this.scheduler.every(SWEEP.ms, () => this.#sweep());
  }

  async #sweep(): Promise<void> {
    const takeOver = async ({ id }: { id: string }): Promise<void> => {
      const { operation, change } = await this.journal.applyTo(id, { type: 'due' });
      if (change?.followUp === 'verify') await this.settlements.askVerifier(operation);
    };
    await Promise.all((await this.operations.due(new Date(), SWEEP.operations)).map(takeOver));
  }
}
