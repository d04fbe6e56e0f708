import { LIMITS } from '@tokenward/contracts';
import { type ChildProcess, fork } from 'node:child_process';
import { RuntimeUnavailableError } from '../errors.js';
import type { Greeting } from './messages.js';
import { childScript, exited, type Reaper } from './reaper.js';

export interface PoolOptions {
  script: 'runner' | 'compiler';
  /** Node's. */
  flags: string[];
  /** On Linux, the most that a process may take, and each that it starts. */
  memoryMib?: number;
  /** How many processes stay when there is no work. */
  keep: number;
  /** How many there may be, besides those that have been lent for long. */
  usual: number;
  /** How many there may be in all. */
  most: number;
  /** How long any other may stand idle. */
  idleMs: number;
}

const WASM_PAGE_BYTES = 64 * 1024;
const START_TIME_MS = 30_000;
/** A start costs as much as a hundred attempts, so in a burst most do better to wait for a process to come free. */
const MAX_STARTING = 2;
/** A process that has not come back after this is not counted on, and another may start in its place. */
const LONG_LOAN_MS = 200;

const FLAGS = [
  // QuickJS's own limit does not see what its extensions allocate.
  `--wasm-max-mem-pages=${LIMITS.memoryBytes / WASM_PAGE_BYTES}`,
  // In KiB. With less, Node's stack runs out before QuickJS's own check can throw.
  '--stack-size=3000',
  // How much a WebAssembly function runs before V8 optimizes it. By default, starting is enough to set that off, which
  // doubles the cost of a start. A busy process still gets there.
  '--wasm-tiering-budget=100000000',
];

/** Warm child processes, each lent for one piece of work at a time, so that killing one hits nothing else. */
export class Pool {
  /** Of what its processes run, once one has started. */
  version = '';
  readonly #all = new Set<ChildProcess>();
  /** The last is the warmest, and is lent first so that the others can time out. */
  readonly #idle: { child: ChildProcess; timer: NodeJS.Timeout }[] = [];
  readonly #waiting: { resolve(child: ChildProcess): void; reject(error: Error): void }[] = [];
  readonly #lent = new Map<ChildProcess, { since: number; recall?: () => void }>();
  #willCheckLoans = false;
  #starting = 0;
  #closed = false;

  constructor(
    private readonly options: PoolOptions,
    private readonly reaper: Reaper,
  ) {}

  /** The borrower gives the process back or kills it. */
  take(): Promise<ChildProcess> {
    if (this.#closed) return Promise.reject(closedError());
    const idle = this.#idle.pop();
    clearTimeout(idle?.timer);
    const taken = new Promise<ChildProcess>((resolve, reject) => {
      if (idle) resolve(this.#lend(idle.child));
      else this.#waiting.push({ resolve, reject });
    });
    this.#recall();
    this.#grow();
    return taken;
  }

  /** Whether anyone waits for a process. */
  get isWanted(): boolean {
    return this.#waiting.length > 0;
  }

  /** Says that the borrower can do without the process. `recall` is called once if another wants it. */
  offer(child: ChildProcess, recall: () => void): void {
    this.#lent.set(child, { since: performance.now(), recall });
    this.#recall();
  }

  giveBack(child: ChildProcess): void {
    if (child.killed || !this.#all.has(child)) return;
    this.#lent.delete(child);
    const waiter = this.#waiting.shift();
    if (waiter) return waiter.resolve(this.#lend(child));
    const timer = setTimeout(() => {
      if (this.#all.size > this.options.keep) this.#drop(child);
    }, this.options.idleMs);
    this.#idle.push({ child, timer });
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#refuse(closedError());
    await Promise.all([...this.#all].map((child) => (this.#drop(child), exited(child))));
  }

  #lend(child: ChildProcess): ChildProcess {
    this.#lent.set(child, { since: performance.now() });
    return child;
  }

  #recall(): void {
    if (!this.isWanted) return;
    for (const [child, { recall }] of this.#lent) {
      if (!recall) continue;
      this.#lend(child);
      recall();
    }
  }

  /** More processes than cores would only take turns, each with cold caches and code that is not yet optimized. */
  #grow(longLoans = 0): void {
    const { keep, usual, most } = this.options;
    const wanted = () =>
      this.#all.size < keep || (this.#starting < this.#waiting.length && this.#all.size < usual + longLoans);
    while (!this.#closed && this.#starting < MAX_STARTING && this.#all.size < most && wanted()) this.#start();
    if (!this.isWanted || this.#willCheckLoans) return;
    this.#willCheckLoans = true;
    setTimeout(() => this.#replaceLongLoans(), LONG_LOAN_MS / 2).unref();
  }

  #replaceLongLoans(): void {
    const before = performance.now() - LONG_LOAN_MS;
    // After a stall of our own, answers that have come are read first.
    setImmediate(() => {
      this.#willCheckLoans = false;
      this.#grow([...this.#lent.values()].filter(({ since }) => since < before).length);
    });
  }

  #start(): void {
    const [execPath, ...execArgv] = commandOf(this.options);
    const child = fork(childScript(this.options.script), {
      ...{ execPath, execArgv },
      env: {},
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
      // Ctrl-C is for the parent, which may want its attempts to finish.
      detached: true,
    });
    this.#all.add(child);
    this.#starting++;
    this.reaper.watch(child);

    let started = false;
    const timer = setTimeout(() => child.kill('SIGKILL'), START_TIME_MS);
    child.on('error', () => child.kill('SIGKILL'));
    child.once('message', ({ version }: Greeting) => {
      clearTimeout(timer);
      started = true;
      this.version = version;
      this.#starting--;
      this.giveBack(child);
      this.#grow();
    });
    child.once('close', (status, signal) => {
      clearTimeout(timer);
      this.#drop(child);
      if (started) return this.#grow();
      this.#starting--;
      // Whoever waits can still have one of the others.
      if (this.#all.size > 0) return;
      const why = `its process ended with ${signal ?? `status ${status}`}`;
      this.#refuse(new RuntimeUnavailableError(`Cannot start the TypeScript runtime: ${why}.`));
    });
  }

  #drop(child: ChildProcess): void {
    child.kill('SIGKILL');
    this.#all.delete(child);
    this.#lent.delete(child);
    const at = this.#idle.findIndex((idle) => idle.child === child);
    if (at >= 0) clearTimeout(this.#idle.splice(at, 1)[0]?.timer);
  }

  #refuse(error: Error): void {
    for (const waiter of this.#waiting.splice(0)) waiter.reject(error);
  }
}

function commandOf({ flags, memoryMib }: PoolOptions): string[] {
  const node = [process.execPath, ...FLAGS, ...flags];
  if (!memoryMib || process.platform !== 'linux') return node;
  // Node cannot set a limit itself. The variables are the shell's own.
  const script = `ulimit -d ${memoryMib * 1024}; exec /usr/bin/env -u PWD -u OLDPWD -u SHLVL -u _ "$@"`;
  return ['/bin/sh', '-c', script, 'sh', ...node];
}

export function closedError(): RuntimeUnavailableError {
  return new RuntimeUnavailableError('The sandbox has been closed.');
}
