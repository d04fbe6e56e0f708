import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Scheduler } from '../platform/scheduler.service.js';

const BEAT_MS = 500;
/** No client gives up on a call much sooner. */
const FREEZE_MS = 3_000;
/** The time that it may take to get through the requests that piled up. */
const BACKLOG_MS = 15_000;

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

  /** The earliest time at which a call that is in hand may have been sent. */
  earliestSending(): number {
    const now = this.#look();
    return Date.now() - (now - (this.#recent[0]?.from ?? now));
  }

  #look(): number {
    const now = performance.now();
    if (now - this.#beat > FREEZE_MS) this.#recent.push({ from: this.#beat, to: now });
    this.#recent = this.#recent.filter(({ to }) => now - to < BACKLOG_MS);
    return (this.#beat = now);
  }
}
