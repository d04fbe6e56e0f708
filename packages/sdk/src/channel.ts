import { toFailure } from './failure.js';
import type { FetchFrame, FetchReply, TerminalFrame } from './contracts/channel.js';

/** How one attempt reaches whoever runs it. */
export interface Transport {
  /** Never called while an earlier call is under way. If it throws or rejects, the attempt fails with that error. */
  fetch(frame: FetchFrame): Promise<FetchReply>;
  /** Called once, last, and never while a call is under way. A failure comes with what was thrown, unredacted. */
  finish(frame: TerminalFrame, thrown?: unknown): void;
}

/** Whoever awaits this stops there for good: no `catch` and no `finally` runs. */
function halt(): Promise<never> {
  return new Promise(() => undefined);
}

/** Keeps the frames in order: one call at a time, and nothing after the first terminal frame. */
export class Channel {
  readonly secrets = new Set<string>();
  #lastCall: Promise<unknown> = Promise.resolve();
  #calling = false;
  #finish: (() => void) | undefined;

  constructor(private readonly transport: Transport) {}

  exchange(frame: FetchFrame): Promise<FetchReply> {
    const call = this.#lastCall.then(() => this.#call(frame));
    this.#lastCall = call;
    return call;
  }

  end(frame: TerminalFrame, thrown?: unknown): Promise<never> {
    if (!this.#finish) {
      this.#finish = () => this.transport.finish(frame, thrown);
      if (!this.#calling) this.#finish();
    }
    return halt();
  }

  fail(error: unknown): Promise<never> {
    return this.end({ type: 'failure', failure: toFailure(error, this.secrets) }, error);
  }

  async #call(frame: FetchFrame): Promise<FetchReply> {
    if (this.#ended()) return halt();
    this.#calling = true;
    let reply;
    try {
      reply = await this.transport.fetch(frame);
    } catch (error) {
      void this.fail(error);
    }
    this.#calling = false;
    if (reply && !this.#ended()) return reply;
    this.#finish?.();
    return halt();
  }

  #ended(): boolean {
    return this.#finish !== undefined;
  }
}
