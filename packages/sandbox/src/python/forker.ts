import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { GuestError, outOfMemory } from '../errors.js';
import type { Guest } from '../runtime.js';
import { Pause } from './pause.js';
import type { Caller, Switchboard } from './switchboard.js';

export interface Child extends Guest {
  /** The second connection, which a child makes when its job asks for prints. */
  prints(): Promise<Socket>;
}

export const START_TIMEOUT_MS = 30_000;
const EXIT_OUT_OF_MEMORY = 12;

/** Our end of the lines by which the fork server, or a keeper, is told to start and end children. */
export class Forker {
  alive = true;
  readonly #onGone = new Map<string, (error: GuestError) => void>();

  constructor(
    private readonly switchboard: Switchboard,
    private readonly pageBytes: number,
    private readonly write: (text: string) => void,
  ) {}

  /** A keeper needs `cpuSeconds`. Its children's second connection comes unasked, just before the first. */
  fork(cpuSeconds?: number): Promise<Child> {
    const name = randomUUID();
    const gone = new Promise<GuestError>((resolve) => this.#onGone.set(name, resolve));
    let isEnding = false;
    const isOurs = () => !isEnding && this.#onGone.has(name);
    const stop = () => {
      if (isOurs()) this.#command(`end ${name}`);
      isEnding = true;
      return gone;
    };
    const call = (greeting: string): Promise<Caller> => {
      const timer = setTimeout(() => void stop(), START_TIMEOUT_MS);
      return Promise.race([this.switchboard.expect(greeting), gone]).then((first) => {
        clearTimeout(timer);
        if (!(first instanceof GuestError)) return first;
        this.switchboard.forget(greeting);
        throw new GuestError('attempt_lost', 'The sandbox could not start a process.');
      });
    };

    const callForPrints = () => call(`${name} prints`).then(({ socket }) => socket);
    const child = Promise.all([call(name), cpuSeconds ? callForPrints() : undefined]).then(
      ([{ socket: channel, pid }, prints]) => {
        // Outside Linux, nothing else ends the attempts of a server that has died.
        void gone.then(() => this.alive || channel.destroy());
        const pause = new Pause(pid, this.pageBytes, isOurs);
        return {
          channel,
          stop,
          park: () => pause.park(),
          resume: () => (pause.resume(), 0),
          prints: prints ? async () => prints : callForPrints,
        };
      },
    );
    this.#command(`fork ${name} ${cpuSeconds ?? ''}`);
    if (!this.alive) this.bury();
    // A spare may fail while nobody waits for it.
    child.catch(() => undefined);
    return child;
  }

  /** Takes the line that says how a child ended. */
  reaped(line: string): void {
    const [name = '', status] = line.split(' ');
    this.#onGone.get(name)?.(causeOfDeath(Number(status)));
    this.#onGone.delete(name);
  }

  /** For when the other end has gone. */
  bury(): void {
    this.alive = false;
    for (const resolve of this.#onGone.values()) resolve(serverLost());
    this.#onGone.clear();
  }

  #command(line: string): void {
    if (this.alive) this.write(`${line}\n`);
  }
}

export function serverLost(): GuestError {
  return new GuestError('attempt_lost', 'The Python runtime ended during the attempt.');
}

/** `status` is an exit status, or a signal's number negated. */
function causeOfDeath(status: number): GuestError {
  const { SIGKILL, SIGXCPU } = constants.signals;
  if (status === EXIT_OUT_OF_MEMORY) return outOfMemory();
  if (status === -SIGXCPU) return new GuestError('timed_out', 'The Action used up its processor time.');
  const how =
    status >= 0 ? ` with exit status ${status}` : status === -SIGKILL ? '' : ` on signal ${-status}`;
  return new GuestError('action_crashed', `The Action ended${how} before it gave a result.`);
}
