import { Controller } from '@nestjs/common';
import { Database } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import { Problem } from '@tokenward/service';
import Type from 'typebox';
import { Route } from '../http/route.js';
import { Broker } from '../integrations/broker.js';

const Ok = Type.Object({ ok: Type.Boolean() });

@Controller()
export class HealthController {
  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly broker: Broker,
  ) {}

  @Route('GET', '/healthz', { who: 'anyone', summary: 'Whether the Controller runs', reply: Ok })
  health(): { ok: true } {
    return { ok: true };
  }

  @Route('GET', '/readyz', { who: 'anyone', summary: 'Whether an Action could run', reply: Ok })
  async ready(): Promise<{ ok: true }> {
    const checks = {
      'the database': this.db.$queryRaw`SELECT 1`,
      Team: this.queues.hasTeam(),
      'the broker': this.broker.isUp(),
    };
    const states = await Promise.all(Object.values(checks).map((check) => check.then(Boolean, () => false)));
    const down = Object.keys(checks).filter((_, index) => !states[index]);
    if (down.length > 0) throw new Problem('unavailable', `Waiting for ${down.join(' and ')}.`);
    return { ok: true };
  }
}
