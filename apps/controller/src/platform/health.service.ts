import { Injectable } from '@nestjs/common';
import { Database } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import { Problem } from '@tokenward/service';
import { Broker } from './broker.service.js';

@Injectable()
export class Health {
  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly broker: Broker,
  ) {}

  async requireReady(): Promise<void> {
    const checks = {
      'the database': this.db.prepared`SELECT 1`,
      Team: this.queues.hasTeam(),
      'the broker': this.broker.isUp(),
    };
    const states = await Promise.all(Object.values(checks).map((check) => check.then(Boolean, () => false)));
    const down = Object.keys(checks).filter((_, index) => !states[index]);
    if (down.length > 0) throw new Problem('unavailable', `Waiting for ${down.join(' and ')}.`);
  }
}
