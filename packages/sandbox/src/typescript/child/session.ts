import { LIMITS } from '@tokenward/contracts';
import { LRUCache } from 'lru-cache';
import { linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { serialize } from 'node:v8';
import { JSException } from 'quickjs-wasi';
import { MOST_PARKED_BYTES } from '../../runtime.js';
import type { AttemptJob, Death, FromRunner } from '../messages.js';
import type { Changes } from './baseline.js';
import type { Host, Instance, InstanceState } from './instance.js';
import { IntlService } from './intl.js';
import { SERVICES } from './services.js';

export type HostCall =
  | keyof typeof SERVICES
  | 'randomBytes'
  | 'intl'
  | 'again'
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
const MAX_STACK_LENGTH = 16_384;
/** Each message costs both processes a wake-up, so what a guest says is held this long for its turn to end. */
const HOLD = { ms: 2, characters: 64 * 1024 };

/** What importing a small Action does to a plain instance, before any input has entered it. */
const imports = new LRUCache<string, Changes>({
  maxSize: 8 * 2 ** 20,
  sizeCalculation: ({ words }) => words.byteLength,
});

/** An attempt that waits, outside any process. */
export interface Parked {
  /** Whether its instance was restored from the job's snapshot. */
  isImported: boolean;
  instance: InstanceState;
  intl: Set<string>;
  printRoom: number;
  timeLeft: number;
}

export interface Runner {
  send(messages: FromRunner[]): void;
  /** The attempt has ended or been parked. Unless it is clean, the instance cannot serve another. */
  onLeft(isClean: boolean): void;
}

/** One attempt in one instance: gives the guest its turns, and relays what it says. */
export class Session implements Host {
  /** Whether an exception left the engine. The library then holds on to it, outside the instance's memory. */
  #threw = false;
  #outcome: { line: string; stack?: string } | { death: Death } | undefined;
  #stack: string | undefined;
  /** The frame that ends this turn. It is sent only once the guest has stopped running. */
  #wait: string | undefined;
  /** Whether the guest has more to do before it waits. */
  #again = false;
  /** Whether the guest has said anything, which a snapshot would not say again. */
  #spoke = false;
  #intl = new IntlService();
  #held: FromRunner[] = [];
  #heldCharacters = 0;
  #heldSince = 0;
  #printRoom: number;
  #timeLeft: number;
  #turnBegan = 0;

  constructor(
    private readonly instance: Instance,
    private readonly job: AttemptJob,
    private readonly isImported: boolean,
    private readonly runner: Runner,
  ) {
    instance.host = this;
    instance.surroundings.begin(job.repeatable);
    this.#printRoom = job.printRoom;
    this.#timeLeft = job.ownTimeMs;
  }

  start(invocation: string, parks: boolean): void {
    this.#turn(parks, () => {
      if (!this.isImported) this.#import();
      this.instance.enter('start', invocation);
    });
  }

  reply(line: string, parks: boolean): void {
    this.#turn(parks, () => this.instance.enter('deliver', line));
  }

  park(): void {
    const { isImported, instance } = this;
    const state = !this.#threw && instance.grownBytes <= MOST_PARKED_BYTES && instance.getState();
    const rest = { isImported, intl: this.#intl.used, printRoom: this.#printRoom, timeLeft: this.#timeLeft };
    const parked = state && serialize({ ...rest, instance: state } satisfies Parked);
    if (!parked || parked.length > MOST_PARKED_BYTES)
      return this.#send({ parked: undefined, reusable: false });
    this.#send({ parked, reusable: this.#isReusable });
    this.runner.onLeft(instance.reset(state.changes));
  }

  resume({ instance, intl, printRoom, timeLeft }: Parked): void {
    this.instance.setState(instance);
    [this.#intl, this.#printRoom, this.#timeLeft] = [new IntlService(intl), printRoom, timeLeft];
  }

  end(): void {
    this.#send({ ending: { ...this.#die(), reusable: this.#isReusable } });
    this.runner.onLeft(!this.#threw && this.instance.reset());
  }

  /** A guest that stops here leaves its process for the next attempt, which one that is killed does not. */
  shouldStop(): boolean {
    const now = performance.now();
    if (this.#held.length > 0 && now - this.#heldSince > HOLD.ms) this.#send();
    if (now - this.#turnBegan > this.#timeLeft) this.#outcome ??= { death: 'timed_out' };
    return this.#outcome !== undefined;
  }

  call(name: string, argument: string): string {
    if (Object.hasOwn(SERVICES, name)) return SERVICES[name as keyof typeof SERVICES](argument);
    if (name === 'intl') return this.#intl.answer(argument);
    if (name === 'randomBytes') return this.instance.surroundings.random(4096).toString('base64');
    this.#spoke = true;
    if (!this.#outcome) this.#act(name as HostCall, argument);
    return '';
  }

  get #isReusable(): boolean {
    return this.instance.memoryBytes <= REUSABLE_BYTES && !IntlService.isFull;
  }

  #hold(line: string): void {
    if (this.#held.push({ line }) === 1) this.#heldSince = performance.now();
    this.#heldCharacters += line.length + 1;
    if (this.#heldCharacters > HOLD.characters) this.#send();
  }

  /** After all that was held. */
  #send(...messages: FromRunner[]): void {
    this.runner.send([...this.#held.splice(0), ...messages]);
    this.#heldCharacters = 0;
  }

  #import(): void {
    const { action, format, bundle, snapshot } = this.job;
    const { instance } = this;
    const key = `${format} ${action} ${bundle}`;
    const known = imports.get(key);
    if (known) return instance.apply(known);
    instance.enter('choose', JSON.stringify([action, format]));
    instance.enter('load', instance.vm.evalBytecode(readFileSync(bundle)));
    instance.vm.executePendingJobs();
    // An import that saw the time or drew a random number would give every later attempt the same.
    if (this.#spoke || this.#outcome || instance.surroundings.wereSeen) return;
    if (snapshot && instance.memoryBytes <= REUSABLE_BYTES) this.#save(snapshot);
    else if (instance.grownBytes === 0) imports.set(key, instance.getState().changes);
  }

  #save(path: string): void {
    const memory = this.instance.save();
    const partial = `${path}.${process.pid}`;
    try {
      writeFileSync(partial, memory);
      // Unlike a rename, it never replaces a snapshot that a parked attempt may need.
      linkSync(partial, path);
      this.#send({ savedBytes: memory.length });
    } catch {
      // With a full disk, attempts are only slower.
    }
    rmSync(partial, { force: true });
  }

  #act(name: HostCall, argument: string): void {
    if (name === 'send') {
      this.#hold(argument);
    } else if (name === 'wait') {
      this.#wait = argument;
    } else if (name === 'clock') {
      this.instance.surroundings.setClock(Number(argument));
    } else if (name === 'again') {
      this.#again = true;
    } else if (name === 'print') {
      if (this.#printRoom > 0 && argument) this.#send({ print: argument.slice(0, this.#printRoom) });
      this.#printRoom -= argument.length;
    } else if (name === 'stack') {
      this.#stack = argument.slice(0, MAX_STACK_LENGTH);
    } else if (name === 'outOfMemory' || (name === 'fail' && this.#exhausted())) {
      this.#outcome = { death: 'out_of_memory' };
    } else {
      this.#outcome = { line: argument, stack: this.#stack };
    }
  }

  #turn(parks: boolean, begin: () => void): void {
    this.#turnBegan = performance.now();
    this.#wait = undefined;
    this.#run(begin);
    for (this.#again = true; this.#again && !this.shouldStop() && !this.#exhausted();) {
      this.#again = false;
      this.#run(() => this.instance.enter('idle', ''));
    }
    this.#timeLeft -= performance.now() - this.#turnBegan;
    if (this.#outcome || this.#wait === undefined) return this.end();
    this.#held.push({ line: this.#wait, waits: true });
    if (parks) this.park();
    else this.#send();
  }

  #run(begin: () => void): void {
    try {
      try {
        begin();
        this.instance.vm.executePendingJobs();
      } catch (error) {
        this.#threw = true;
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
