import type { ChildProcess } from 'node:child_process';
import { Duplex } from 'node:stream';
import { outOfOwnTime } from '../clock.js';
import { GuestError, outOfMemory } from '../errors.js';
import type { Guest } from '../runtime.js';
import { afterWaiting, idleMs } from '../waiting.js';
import type { AttemptJob, Death, Ending, FromRunner, ToRunner } from './messages.js';
import type { Pool } from './pool.js';
import { BRIEF_MS, type Waits } from './waits.js';

const ABANDON_MS = 1_000;
/** Ample for putting a parked attempt back. Its process counts the Action's own time exactly. */
const RESTORE_MS = 100;
const CRASHED = new GuestError('action_crashed', 'The Action crashed its JavaScript engine.');
const ENDED = new GuestError('attempt_lost', "The attempt's process was ended from outside.");

interface Listeners {
  onPrint(text: string): void;
  onStack(text: string): void;
  onSaved(bytes: number): void;
}

/**
 * One attempt, which has a process to itself whenever it runs. That is killed if the guest must be stopped meanwhile.
 * While it waits it can be parked: its state then comes here, and it goes on in whichever process is free.
 */
export class BorrowedGuest implements Guest {
  readonly channel = new Duplex({
    decodeStrings: false,
    read() {},
    write: (line: string, _encoding, done) => (this.#write(line), done()),
  });
  #child: ChildProcess | undefined;
  /** Whether that process has been given the job. */
  #isAssigned = false;
  #parked: Uint8Array | undefined;
  #isWaiting = false;
  #waitsSince = 0;
  #cancelOffer: (() => void) | undefined;
  #isTooLarge = false;
  /** Settles once the process has answered a request to park or to stop. */
  #asking: Promise<void> | undefined;
  #onAnswer = (): void => undefined;
  #death = CRASHED;

  private constructor(
    private readonly runners: Pool,
    private readonly job: AttemptJob,
    private readonly waits: Waits,
    private readonly listeners: Listeners,
  ) {
    this.channel.once('end', () => this.channel.destroy());
  }

  static async start(runners: Pool, job: AttemptJob, waits: Waits, listeners: Listeners): Promise<Guest> {
    const guest = new BorrowedGuest(runners, job, waits, listeners);
    guest.#borrow(await runners.take());
    return guest;
  }

  async park(): Promise<boolean> {
    if (this.#isWaiting && !this.#isTooLarge) void this.#ask('park');
    await this.#asking;
    return this.#parked !== undefined;
  }

  async resume(): Promise<number> {
    this.#cancelOffer?.();
    this.waits.note(idleMs() - this.#waitsSince);
    this.#isWaiting = false;
    await this.#asking;
    if (!this.#parked || this.#child) return 0;
    const child = await this.runners.take().catch(() => Promise.reject(ENDED));
    if (this.channel.destroyed) this.runners.giveBack(child);
    else this.#borrow(child);
    return RESTORE_MS;
  }

  async stop(): Promise<GuestError> {
    // Planning often ends here, and a new process costs as much as a hundred attempts.
    if (this.#isWaiting || this.#asking) {
      const timer = setTimeout(() => this.#release({ reusable: false }), ABANDON_MS);
      await this.#asking;
      await this.#ask('abandon');
      clearTimeout(timer);
    }
    this.#release({ reusable: !this.#isAssigned });
    return this.#death;
  }

  #write(line: string): void {
    const assignment = this.#isAssigned ? undefined : { job: this.job, parked: this.#parked };
    const parks = this.runners.isWanted && !this.#isTooLarge && !this.waits.areBrief;
    this.#child?.send({ line, ...assignment, parks } satisfies ToRunner);
    [this.#isAssigned, this.#parked, this.#isWaiting] = [true, undefined, false];
  }

  #ask(request: 'park' | 'abandon'): Promise<void> | undefined {
    if (!this.#child || this.#asking) return this.#asking;
    this.#child.send({ request } satisfies ToRunner);
    return (this.#asking = new Promise((resolve) => (this.#onAnswer = resolve)));
  }

  #answered(): void {
    this.#asking = undefined;
    this.#onAnswer();
  }

  readonly #onMessages = (messages: FromRunner[]): void => {
    let lines = '';
    let hasEnded = false;
    for (const message of messages) {
      if ('line' in message) {
        lines += `${message.line}\n`;
        this.#isWaiting = message.waits ?? false;
        this.#waitsSince = idleMs();
      } else if ('print' in message) {
        this.listeners.onPrint(message.print);
      } else if ('savedBytes' in message) {
        this.listeners.onSaved(message.savedBytes);
      } else if ('parked' in message) {
        this.#onParked(message.parked, message.reusable);
      } else {
        lines += this.#onEnding(message.ending);
        hasEnded = true;
      }
    }
    if (this.#child && this.#isWaiting && !this.#isTooLarge) this.#offerSoon(this.#child);
    if (lines) this.channel.push(lines);
    if (hasEnded) this.channel.push(null);
  };

  #offerSoon(child: ChildProcess): void {
    const offer = () => this.runners.offer(child, () => void this.park());
    this.#cancelOffer?.();
    if (this.waits.areBrief) this.#cancelOffer = afterWaiting(BRIEF_MS, offer);
    else offer();
  }

  #onParked(state: Uint8Array | undefined, reusable: boolean): void {
    this.#isTooLarge = !state;
    // A copy, as the message is a view of all that was read with it.
    this.#parked = state && new Uint8Array(state);
    if (state) this.#release({ reusable });
    else this.#answered();
  }

  /** Gives the last line, if there is one. */
  #onEnding(ending: Ending): string {
    this.#release(ending);
    if ('death' in ending) {
      this.#death = deathError(ending.death, this.job);
      return '';
    }
    if (ending.stack !== undefined) this.listeners.onStack(ending.stack);
    return `${ending.line}\n`;
  }

  readonly #onClose = (_status: number | null, signal: NodeJS.Signals | null): void => {
    this.#release({ reusable: false });
    this.#parked = undefined;
    if (signal === 'SIGKILL') this.#death = ENDED;
    this.channel.push(null);
  };

  #borrow(child: ChildProcess): void {
    this.#child = child.on('message', this.#onMessages).on('close', this.#onClose);
  }

  #release({ reusable }: { reusable: boolean }): void {
    const child = this.#child?.off('message', this.#onMessages).off('close', this.#onClose);
    this.#cancelOffer?.();
    [this.#child, this.#isAssigned, this.#isWaiting] = [undefined, false, false];
    if (child && reusable) this.runners.giveBack(child);
    else child?.kill('SIGKILL');
    this.#answered();
  }
}

function deathError(death: Death, { ownTimeMs }: AttemptJob): GuestError {
  switch (death) {
    case 'out_of_memory':
      return outOfMemory();
    case 'timed_out':
      return outOfOwnTime(ownTimeMs);
    case 'crashed':
      return CRASHED;
    case 'lost':
      return new GuestError('attempt_lost', "The Assistant's files were cleared away during the attempt.");
  }
}
