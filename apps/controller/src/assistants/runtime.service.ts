import { Injectable } from '@nestjs/common';
import type { RuntimeReport } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import { Problem } from '@tokenward/service';
import { Settings } from '../platform/settings.js';
import { Waiters } from '../platform/waiters.service.js';
import type { Runtime } from './assistants.schema.js';

const ANSWER_MS = 15_000;
const TOPIC = 'runtime';

/** What Team runs Actions with. It is asked each time, since Team may have restarted with another Python. */
@Injectable()
export class Runtimes {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly waiters: Waiters,
  ) {}

  async ask(): Promise<Runtime> {
    if (!(await this.queues.hasTeam())) throw new Problem('unavailable', 'No Team is running.');
    const read = () =>
      this.db.installation.findFirstOrThrow({ select: { runtime: true, runtime_answers: true } });
    const before = await read();
    const exp = Math.ceil((Date.now() + ANSWER_MS) / 1000);
    await this.queues.sendInvocation({ grant: this.settings.grantKey.sign({ purpose: 'runtime', exp }) });
    const isNew = ({ runtime_answers }: typeof before): boolean => runtime_answers > before.runtime_answers;
    const after = await this.waiters.until(TOPIC, before, ANSWER_MS, read, isNew);
    if (!isNew(after) || !after.runtime)
      throw new Problem('unavailable', 'Team did not answer in time. Try again.');
    return JSON.parse(after.runtime);
  }

  /** The answer may reach another Controller than the one that asked, so it is passed on through the database. */
  async receive({ python }: RuntimeReport): Promise<void> {
    await this.db.installation.updateMany({
      data: { runtime: JSON.stringify({ python }), runtime_answers: { increment: 1 } },
    });
    this.waiters.wake(TOPIC);
  }
}
