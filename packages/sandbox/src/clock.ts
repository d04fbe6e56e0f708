import { GuestError } from './errors.js';

export interface TimeLimits {
  /** Milliseconds since the epoch. */
  deadline: number;
  ownTimeMs: number;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function pastDeadline(): GuestError {
  return new GuestError('timed_out', 'The attempt ran past its deadline.');
}

export function outOfOwnTime(ownTimeMs: number): GuestError {
  return new GuestError('timed_out', `The Action's own code ran for more than ${ownTimeMs} ms.`);
}

/** A guest's two time limits. Its own time stands still while it waits for a reply; the deadline does not. */
export class Clock {
  #ownTimeLeft: number;
  #since = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly limits: TimeLimits,
    private readonly onExpiry: (error: GuestError) => void,
  ) {
    this.#ownTimeLeft = limits.ownTimeMs;
  }

  /** The first `graceMs` of this turn are not the guest's. */
  guestsTurn(graceMs = 0): void {
    this.#since = performance.now() + graceMs;
    this.#arm(this.#ownTimeLeft + graceMs);
  }

  hostsTurn(): void {
    this.#ownTimeLeft -= Math.max(0, performance.now() - this.#since);
    this.#arm(LONGEST_TIMER_MS);
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #arm(ownTimeLeft: number): void {
    this.stop();
    const untilDeadline = this.limits.deadline - Date.now();
    const expire = () =>
      this.onExpiry(untilDeadline <= ownTimeLeft ? pastDeadline() : outOfOwnTime(this.limits.ownTimeMs));
    this.#timer = setTimeout(expire, Math.max(0, Math.min(untilDeadline, ownTimeLeft)));
  }
}
