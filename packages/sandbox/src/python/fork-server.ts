import { LIMITS } from '@tokenward/contracts';
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { GuestError, outOfMemory, RuntimeUnavailableError } from '../errors.js';
import type { Guest } from '../runtime.js';
import { type Interpreter, lastLine, script } from './interpreter.js';
import type { Switchboard } from './switchboard.js';

export interface ForkServerOptions {
  interpreter: Interpreter;
  /** Holds the socket and the projects. The server removes it when its standard input ends. */
  folder: string;
  socket: string;
  switchboard: Switchboard;
  confined: boolean;
  spares: number;
}

export interface Child extends Guest {
  /** The second connection, which a child makes when its job asks for prints. */
  prints(): Promise<Socket>;
}

const EXIT_CANNOT_CONFINE = 3;
const EXIT_OUT_OF_MEMORY = 12;
const START_TIMEOUT_MS = 30_000;

const SDK = join(
  dirname(createRequire(import.meta.url).resolve('@tokenward/sdk-python/package.json')),
  'src',
);

export function cannotConfine(reason: string): RuntimeUnavailableError {
  return new RuntimeUnavailableError(
    `Python Actions cannot be confined here: ${reason}. Use Linux with Landlock, or pass --unconfined-python if the code is your own.`,
  );
}

/** One process of `python/fork_server.py`, with its spare children. */
export class ForkServer {
  /** Rejects with the reason if the server ends before it is ready. */
  readonly ready: Promise<void>;
  readonly #closed: Promise<void>;
  #alive = true;
  readonly #process: ChildProcessWithoutNullStreams;
  readonly #spares: Promise<Child>[] = [];
  readonly #onGone = new Map<string, (error: GuestError) => void>();

  constructor(readonly options: ForkServerOptions) {
    this.#process = launch(options);
    const { stdin, stdout, stderr } = this.#process;
    let complaint = '';
    stderr.setEncoding('utf8').on('data', (text: string) => (complaint = (complaint + text).slice(-1024)));
    this.#process.on('error', (error) => (complaint = error.message));
    // A failed write means that the server has ended, and 'close' deals with that.
    stdin.on('error', () => undefined);

    this.#closed = new Promise((resolve) => this.#process.once('close', () => resolve(this.#bury())));
    this.ready = new Promise((resolve, reject) => {
      createInterface(stdout).on('line', (line) => (line === 'ready' ? resolve() : this.#reaped(line)));
      this.#process.once('close', (status) => {
        const reason = lastLine(complaint) || 'it ended without a word';
        const broken = new RuntimeUnavailableError(
          `Cannot start ${options.interpreter.executable}: ${reason}`,
        );
        reject(status === EXIT_CANNOT_CONFINE ? cannotConfine(reason) : broken);
      });
    });
    const timer = setTimeout(() => void this.kill(), START_TIMEOUT_MS);
    void this.ready.catch(() => undefined).then(() => clearTimeout(timer));
  }

  get alive(): boolean {
    return this.#alive;
  }

  /** A child that has run no job. */
  async take(): Promise<Child> {
    for (;;) {
      if (!this.#alive) throw serverLost();
      while (this.#spares.length <= this.options.spares) this.#spares.push(this.#fork());
      const child = await (this.#spares.shift() as Promise<Child>);
      if (!child.channel.destroyed) return child;
      void child.stop();
    }
  }

  /** Ends the children and removes the folder. */
  close(): Promise<void> {
    this.#alive = false;
    this.#process.stdin.end();
    return this.#closed;
  }

  /** Leaves the folder for another server. */
  kill(): Promise<void> {
    this.#process.kill('SIGKILL');
    return this.#closed;
  }

  #fork(): Promise<Child> {
    const name = randomUUID();
    const gone = new Promise<GuestError>((resolve) => this.#onGone.set(name, resolve));
    const stop = () => {
      if (this.#onGone.has(name)) this.#command(`end ${name}`);
      return gone;
    };
    const call = async (greeting: string): Promise<Socket> => {
      const timer = setTimeout(() => void stop(), START_TIMEOUT_MS);
      const first = await Promise.race([this.options.switchboard.expect(greeting), gone]);
      clearTimeout(timer);
      if (!(first instanceof GuestError)) return first;
      this.options.switchboard.forget(greeting);
      throw new GuestError('attempt_lost', 'The sandbox could not start a process.');
    };

    const child = call(name).then((channel) => {
      // Outside Linux, nothing else ends the attempts of a server that has died.
      void gone.then(() => this.#alive || channel.destroy());
      return { channel, stop, prints: () => call(`${name} prints`) };
    });
    this.#command(`fork ${name}`);
    // A spare may fail while nobody waits for it.
    child.catch(() => undefined);
    return child;
  }

  #command(line: string): void {
    if (this.#alive) this.#process.stdin.write(`${line}\n`);
  }

  #reaped(line: string): void {
    const [name = '', status] = line.split(' ');
    this.#onGone.get(name)?.(causeOfDeath(Number(status)));
    this.#onGone.delete(name);
  }

  #bury(): void {
    this.#alive = false;
    for (const resolve of this.#onGone.values()) resolve(serverLost());
    this.#onGone.clear();
  }
}

function launch({
  interpreter,
  folder,
  socket,
  confined,
}: ForkServerOptions): ChildProcessWithoutNullStreams {
  const settings = {
    folder,
    socket,
    confined,
    libraries: interpreter.libraries,
    memory_bytes: LIMITS.memoryBytes,
  };
  const flags = ['-S', '-s', '-B', '-X', 'utf8'];
  return spawn(interpreter.executable, [...flags, script('fork_server.py'), JSON.stringify(settings)], {
    env: {
      PYTHONPATH: SDK,
      TZ: 'UTC0',
      // A set of strings then has the same order in every attempt.
      PYTHONHASHSEED: '0',
      // Each further arena would reserve 64 MiB of the address space, which is what the memory cap counts.
      MALLOC_ARENA_MAX: '1',
      // Some builds find their own libpython this way.
      LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH,
    },
    // Out of reach of the terminal's Ctrl-C, so that it stays to clean up.
    detached: true,
  });
}

function serverLost(): GuestError {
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
