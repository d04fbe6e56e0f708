import { toFailure } from './failure.js';
import type { FetchFrame, FetchReply, Notice, TerminalFrame } from './contracts/channel.js';

/** How one attempt reaches whoever runs it. Nothing is called after `finish`. */
export interface Transport {
  /** If it throws or rejects, the attempt fails with that error. */
  fetch(frame: FetchFrame): Promise<FetchReply>;
  tell(frame: Exclude<Notice, FetchFrame>): void;
  /** A failure comes with what was thrown, unredacted. */
  finish(frame: TerminalFrame, thrown?: unknown): void;
}

/** Whoever awaits this stops there for good: no `catch` and no `finally` runs. */
function halt(): Promise<never> {
  return new Promise(() => undefined);
}

/** Lets nothing through, either way, after the first terminal frame. */
export class Channel {
  readonly secrets = new Set<string>();
  #ended = false;

  constructor(private readonly transport: Transport) {}

  async exchange(frame: FetchFrame): Promise<FetchReply> {
    try {
      const reply = this.#ended ? undefined : await this.transport.fetch(frame);
      return reply && !this.#ended ? reply : halt();
    } catch (error) {
      return this.fail(error);
    }
  }

  tell(frame: Exclude<Notice, FetchFrame>): void {
    if (!this.#ended) this.transport.tell(frame);
  }

  end(frame: TerminalFrame, thrown?: unknown): Promise<never> {
    if (!this.#ended) {
      this.#ended = true;
      this.transport.finish(frame, thrown);
    }
    return halt();
  }

  fail(error: unknown): Promise<never> {
    return this.end({ type: 'failure', failure: toFailure(error, this.secrets) }, error);
  }
}
