import { LIMITS } from '@tokenward/contracts';
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { RuntimeUnavailableError } from '../errors.js';
import { type Child, Forker, serverLost, START_TIMEOUT_MS } from './forker.js';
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
  /** Sets up format 2 before it forks, which each attempt would otherwise do. Its children suit no other job. */
  format2?: true;
}

const EXIT_CANNOT_CONFINE = 3;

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
  readonly #process: ChildProcessWithoutNullStreams;
  readonly #spares: Promise<Child>[] = [];
  readonly #forker: Forker;

  constructor(readonly options: ForkServerOptions) {
    this.#process = launch(options);
    const { stdin, stdout, stderr } = this.#process;
    this.#forker = new Forker(options.switchboard, options.interpreter.pageBytes, (text) =>
      stdin.write(text),
    );
    let complaint = '';
    stderr.setEncoding('utf8').on('data', (text: string) => (complaint = (complaint + text).slice(-1024)));
    this.#process.on('error', (error) => (complaint = error.message));
    // A failed write means that the server has ended, and 'close' deals with that.
    stdin.on('error', () => undefined);

    this.#closed = new Promise((resolve) => this.#process.once('close', () => resolve(this.#forker.bury())));
    this.ready = new Promise((resolve, reject) => {
      createInterface(stdout).on('line', (line) =>
        line === 'ready' ? resolve() : this.#forker.reaped(line),
      );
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
    return this.#forker.alive;
  }

  /** A child that has run no job. */
  async take(): Promise<Child> {
    for (;;) {
      if (!this.#forker.alive) throw serverLost();
      while (this.#spares.length <= this.options.spares) this.#spares.push(this.#forker.fork());
      const child = await (this.#spares.shift() as Promise<Child>);
      if (!child.channel.destroyed) return child;
      void child.stop();
    }
  }

  /** Ends the children and removes the folder. */
  close(): Promise<void> {
    this.#forker.alive = false;
    this.#process.stdin.end();
    return this.#closed;
  }

  /** Leaves the folder for another server. */
  kill(): Promise<void> {
    this.#process.kill('SIGKILL');
    return this.#closed;
  }
}

function launch({
  interpreter,
  folder,
  socket,
  confined,
  format2,
}: ForkServerOptions): ChildProcessWithoutNullStreams {
  const settings = {
    folder,
    socket,
    confined,
    format_2: format2 ?? false,
    libraries: interpreter.libraries,
    memory_bytes: LIMITS.memoryBytes,
  };
  const flags = ['-S', '-s', '-X', 'utf8'];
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
