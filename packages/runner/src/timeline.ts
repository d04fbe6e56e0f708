import type { Delivery, FetchReply, Replay, Step } from '@tokenward/contracts';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A call that the Action has begun. */
export interface Call {
  number: number;
  key: string;
}

interface Pending extends Call {
  reply?: FetchReply;
}

/**
 * Decides what the Action is given next, and what its clocks then read. It follows the recorded steps for as long as
 * they fit. While a plan is being made or applied, calls are answered in the order they were begun, and the clocks
 * stand still, so that both runs go alike. Otherwise whatever comes first is given first.
 */
export class Timeline {
  readonly start: number;
  #now: number;
  #elapsed = 0;
  /** The next is last. */
  #steps: Step[];
  /** By key, in the order they were begun. */
  readonly #pending = new Map<string, Pending>();
  readonly #answered = new Set<Pending>();
  #wake = (): void => undefined;

  constructor(
    replay: Replay | undefined,
    /** Whether a plan is under way, leaving aside the call with this key. */
    private readonly inPlan: (delivered?: string) => boolean,
    private readonly stopped: AbortSignal,
  ) {
    this.start = this.#now = replay?.start ?? Date.now();
    this.#steps = replay?.steps.toReversed() ?? [];
    stopped.addEventListener('abort', () => this.#wake());
  }

  get isIdle(): boolean {
    return this.#pending.size === 0;
  }

  /** Gives the function that takes its reply. */
  begin(call: Call): (reply: FetchReply) => void {
    const pending: Pending = { ...call };
    this.#pending.set(call.key, pending);
    return (reply) => {
      this.#answered.add(Object.assign(pending, { reply }));
      this.#wake();
    };
  }

  leaveRecord(): void {
    this.#steps = [];
  }

  /** `ms` is how far off the Action's earliest timer is. A delivery with no key is that timer. */
  async next(ms: number | undefined): Promise<Delivery & { key?: string }> {
    const call = await this.#choose(ms);
    const clocks = { now: this.#now, elapsed: this.#elapsed };
    if (!call) return clocks;
    this.#pending.delete(call.key);
    this.#answered.delete(call);
    return { ...clocks, call: call.number, key: call.key, reply: call.reply };
  }

  async #choose(ms: number | undefined): Promise<Pending | undefined> {
    const step = this.#steps.pop();
    const recorded = this.#pending.get(step?.[0] ?? '');
    if (step && (recorded || (step[0] === null && ms !== undefined))) {
      await this.#until(() => !recorded || recorded.reply);
      [, this.#now, this.#elapsed] = step;
      return recorded;
    }
    this.leaveRecord();

    const began = performance.now();
    const [first] = this.#pending.values();
    const inTurn = this.inPlan() && first;
    await (inTurn ? this.#until(() => inTurn.reply) : this.#until(() => this.#answered.size > 0, ms));
    const [call] = inTurn ? [inTurn] : this.#answered;
    if (!this.inPlan(call?.key)) {
      this.#elapsed += Math.max(Math.floor(performance.now() - began), call ? 0 : (ms ?? 0));
      this.#now = Math.max(Date.now(), this.#now + (call ? 0 : (ms ?? 0)));
    } else if (!call) {
      this.#elapsed += ms ?? 0;
      this.#now += ms ?? 0;
    }
    return call;
  }

  async #until(isDone: () => unknown, ms?: number): Promise<void> {
    let due = ms === 0;
    const timer = ms
      ? setTimeout(() => ((due = true), this.#wake()), Math.min(ms, LONGEST_TIMER_MS))
      : undefined;
    while (!isDone() && !due && !this.stopped.aborted)
      await new Promise<void>((resolve) => (this.#wake = resolve));
    clearTimeout(timer);
    this.stopped.throwIfAborted();
  }
}
