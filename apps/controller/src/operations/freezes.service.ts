import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Scheduler } from '../platform/scheduler.service.js';

const BEAT_MS = 500;
/** No client gives up on a call much sooner. */
const FREEZE_MS = 3_000;
/** Requests that piled up are read within this time, and are done with in the next. */
const BACKLOG_MS = { read: 2_000, done: 60_000 };

/**
 * Notices when this process has stood still, as in a paused container. A call that it reads just afterwards may have
 * lain in its socket all along, while the caller gave up, called another Controller and went on to other things.
 */
@Injectable()
export class Freezes implements OnApplicationBootstrap {
  #beat = performance.now();
  #recent: { from: number; to: number }[] = [];

  constructor(private readonly scheduler: Scheduler) {}

  onApplicationBootstrap(): void {
    this.#beat = performance.now();
    this.scheduler.every(BEAT_MS, async () => this.#look());
  }

  /** The earliest time at which a call may have been sent, unless that is simply when it was `received`. */
  earliestSending(received: number): number | undefined {
    const offset = Date.now() - this.#look();
    const freeze = this.#recent.find(({ to }) => received - offset < to + BACKLOG_MS.read);
    return freeze && Math.min(received, freeze.from + offset);
  }

  #look(): number {
    const now = performance.now();
    if (now - this.#beat > FREEZE_MS) this.#recent.push({ from: this.#beat, to: now });
    this.#recent = this.#recent.filter(({ to }) => now - to < BACKLOG_MS.done);
    return (this.#beat = now);
  }
}
