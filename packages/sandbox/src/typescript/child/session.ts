import { LIMITS } from '@tokenward/contracts';
import { JSException } from 'quickjs-wasi';
import type { AttemptJob, Death, FromRunner } from '../messages.js';
import { type Host, type Instance, prelude } from './instance.js';
import { SERVICES } from './services.js';

export type HostCall =
  | keyof typeof SERVICES
  | 'randomBytes'
  | 'seed'
  | 'clock'
  | 'send'
  | 'wait'
  | 'print'
  | 'stack'
  | 'end'
  | 'fail'
  | 'outOfMemory';

/** This close to the cap, QuickJS may be unable to build even the error that says so. */
const EXHAUSTED_BYTES = 0.95 * LIMITS.memoryBytes;
const REUSABLE_BYTES = 64 * 2 ** 20;
const MAX_STACK_LENGTH = 8192;
const MAX_SEED_LENGTH = 64;

/** One attempt in one instance: gives the guest its turns, and relays what it says. */
export class Session implements Host {
  /** Whether an exception left the engine. The library then holds on to it, outside the instance's memory. */
  threw = false;
  #outcome: { line: string; stack?: string } | { death: Death } | undefined;
  #stack: string | undefined;
  /** The frame that ends this turn. It is sent only once the guest has stopped running. */
  #wait: string | undefined;
  #printRoom: number;
  #timeLeft: number;
  #turnBegan = 0;

  constructor(
    private readonly instance: Instance,
    private readonly job: AttemptJob,
    private readonly send: (message: FromRunner) => void,
  ) {
    instance.host = this;
    this.#printRoom = job.printRoom;
    this.#timeLeft = job.ownTimeMs;
  }

  start(invocation: string): void {
    const { entry, modules, features, printRoom, traceback } = this.job;
    const { vm } = this.instance;
    this.#turn(() => {
      if (features.includes('url')) vm.evalBytecode(prelude.url);
      for (const module of modules) this.instance.enter('define', vm.evalBytecode(module));
      const settings = JSON.stringify({ entry, prints: printRoom > 0, traceback });
      this.instance.enter('start', `[${settings},${invocation}]`);
    });
  }

  reply(line: string): void {
    this.#turn(() => this.instance.enter('deliver', line));
  }

  end(): void {
    this.send({ ending: { ...this.#die(), reusable: this.instance.memoryBytes <= REUSABLE_BYTES } });
  }

  /** A guest that stops here leaves its process for the next attempt, which one that is killed does not. */
  shouldStop(): boolean {
    if (performance.now() - this.#turnBegan > this.#timeLeft) this.#outcome ??= { death: 'timed_out' };
    return this.#outcome !== undefined;
  }

  call(name: string, argument: string): string {
    if (Object.hasOwn(SERVICES, name)) return SERVICES[name as keyof typeof SERVICES](argument);
    if (name === 'randomBytes') return this.instance.surroundings.random(4096).toString('base64');
    if (!this.#outcome) this.#act(name as HostCall, argument);
    return '';
  }

  #act(name: HostCall, argument: string): void {
    if (name === 'send') {
      this.send({ line: argument });
    } else if (name === 'wait') {
      this.#wait = argument;
    } else if (name === 'clock') {
      this.instance.surroundings.setClock(Number(argument));
    } else if (name === 'seed') {
      this.instance.surroundings.setSeed(argument.slice(0, MAX_SEED_LENGTH));
    } else if (name === 'print') {
      if (this.#printRoom > 0 && argument) this.send({ print: argument.slice(0, this.#printRoom) });
      this.#printRoom -= argument.length;
    } else if (name === 'stack') {
      this.#stack = argument.slice(0, MAX_STACK_LENGTH);
    } else if (name === 'outOfMemory' || (name === 'fail' && this.#exhausted())) {
      this.#outcome = { death: 'out_of_memory' };
    } else {
      this.#outcome = { line: argument, stack: this.#stack };
    }
  }

  #turn(begin: () => void): void {
    this.#turnBegan = performance.now();
    this.#wait = undefined;
    this.#run(begin);
    if (!this.#outcome && !this.#exhausted()) this.#run(() => this.instance.enter('idle', ''));
    this.#timeLeft -= performance.now() - this.#turnBegan;
    if (!this.#outcome && this.#wait !== undefined) this.send({ line: this.#wait, waits: true });
    else this.end();
  }

  #run(begin: () => void): void {
    try {
      try {
        begin();
        this.instance.vm.executePendingJobs();
      } catch (error) {
        this.threw = true;
        if (this.#outcome || !(error instanceof JSException)) throw error;
        this.instance.enter('fail', error.handle);
      }
    } catch {
      this.#die();
    }
  }

  /** Unless it has an outcome already. */
  #die() {
    return (this.#outcome ??= { death: this.#exhausted() ? 'out_of_memory' : 'crashed' });
  }

  #exhausted(): boolean {
    return this.instance.memoryBytes > EXHAUSTED_BYTES;
  }
}
