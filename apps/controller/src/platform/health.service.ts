import { Injectable } from '@nestjs/common';
import { Database, outageOf, OUTAGES } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import { Problem } from '@tokenward/service';
import { Broker } from './broker.service.js';

/** PostgreSQL shows a full disk only by failing a write, so the last such failure counts for this long. */
const FULL_MS = 30_000;

@Injectable()
export class Health {
  #fullUntil = 0;

  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly broker: Broker,
  ) {}

  /** The problem to answer with, if an error means that the database is out of service. */
  explain(error: unknown): Problem | undefined {
    const outage = outageOf(error);
    if (outage === 'full') this.#fullUntil = Date.now() + FULL_MS;
    return outage && new Problem('unavailable', OUTAGES[outage], { retry_after: 2 });
  }

  async requireReady(): Promise<void> {
    const cause = (check: Promise<boolean>, ifNot: string, ifSilent = ifNot): Promise<string> =>
      check.then(
        (ok) => (ok ? '' : ifNot),
        () => ifSilent,
      );
    const causes = await Promise.all([
      cause(this.#isWritable(), OUTAGES.full, OUTAGES.down),
      cause(this.queues.hasTeam(), 'No Team is running.', 'The queue does not answer.'),
      cause(this.broker.isUp(), 'The OAuth broker does not answer.'),
    ]);
    if (causes.some(Boolean)) throw new Problem('unavailable', causes.filter(Boolean).join(' '));
  }

  async #isWritable(): Promise<boolean> {
    const writable = await this.db.prepared`SELECT WHERE current_setting('transaction_read_only') = 'off'`;
    return writable.length > 0 && Date.now() >= this.#fullUntil;
  }
}
