import { readFileSync } from 'node:fs';
import { type JSValueHandle, QuickJS } from 'quickjs-wasi';
import type { Entry } from '../guest/main.js';
import { applyChanges, Baseline, type Changes, PAGE_BYTES } from './baseline.js';
import { engine, GUEST_SNAPSHOT, reserve } from './quickjs.js';
import { Surroundings } from './surroundings.js';

/** Above the largest reply in base64. It bounds what a guest can have copied out of its capped memory. */
const MAX_ARGUMENT_LENGTH = 24 * 2 ** 20;
const HEADROOM_BYTES = 4 * 2 ** 20;
/** Of a snapshot with libraries, so that a usual attempt neither grows the memory nor walks them for garbage. */
const LIBRARY_ROOM_BYTES = 2 * 2 ** 20;

const guest = QuickJS.deserializeSnapshot(readFileSync(GUEST_SNAPSHOT));

/** All that the code in an instance can reach. */
export interface Host {
  call(name: string, argument: string): string;
  shouldStop(): boolean;
}

/** All that an attempt has done to an instance. Any other that was restored from the same memory can take it on. */
export interface InstanceState {
  grownBytes: number;
  changes: Changes;
  surroundings: Surroundings['state'];
}

/** A WebAssembly instance of QuickJS. Each attempt finds it as it was when it was made. */
export class Instance {
  host: Host | undefined;
  readonly surroundings = new Surroundings();
  vm!: QuickJS;
  #memory!: WebAssembly.Memory;
  #entries!: JSValueHandle;
  #answer: JSValueHandle | undefined;
  #clean!: Baseline;

  /** From what `save` gave, or else with the SDK alone. */
  static async restore(memory = guest.memory): Promise<Instance> {
    const instance = new Instance();
    const vm = (instance.vm = await QuickJS.restore({ ...guest, memory }, instance.#options()));
    instance.#memory = vm._getExports().memory;
    vm.registerHostCallback('host', instance.#onCall);
    instance.#entries = vm.global.getProp('tokenwardEntries');
    // The library makes these handles at their first use and keeps them, so they must point into the snapshot.
    void [vm.undefined, vm.null, vm.true, vm.false];
    instance.#clean = new Baseline(instance.#bytes);
    return instance;
  }

  /** Its memory, between turns. Valid until it runs again. */
  save(): Uint8Array {
    this.vm.runGC();
    this.vm.gcThreshold = this.vm.getAllocatedSize() + LIBRARY_ROOM_BYTES;
    reserve(this.vm, LIBRARY_ROOM_BYTES);
    return this.#bytes;
  }

  /**
   * Puts back every byte of the memory and the stack pointer, which are all the state that the engine has. That costs
   * far less than a new instance. False if it cannot be done: a memory that has grown does not shrink.
   * `changes`, if given, are those of the present state.
   */
  reset(changes?: Changes): boolean {
    if (this.grownBytes > 0) return false;
    this.#clean.restore(this.#bytes, changes);
    this.vm._getExports().__stack_pointer.value = guest.stackPointer;
    this.host = this.#answer = undefined;
    this.surroundings.begin();
    return true;
  }

  /** Between turns. */
  getState(): InstanceState {
    const changes = this.#clean.changesOf(this.#bytes);
    return { grownBytes: this.grownBytes, changes, surroundings: this.surroundings.state };
  }

  /** On a clean instance. */
  setState({ grownBytes, changes, surroundings }: InstanceState): void {
    if (grownBytes > 0) this.#memory.grow(grownBytes / PAGE_BYTES);
    this.apply(changes);
    this.surroundings.state = surroundings;
  }

  /** To a clean instance. */
  apply(changes: Changes): void {
    applyChanges(this.#bytes, changes);
  }

  get grownBytes(): number {
    return this.memoryBytes - this.#clean.bytes;
  }

  get memoryBytes(): number {
    return this.#memory.buffer.byteLength;
  }

  enter(name: Entry, argument: string | JSValueHandle): void {
    const { vm } = this;
    const handle = typeof argument === 'string' ? vm.newString(argument) : argument;
    vm.callFunction(this.#entries.getProp(name), vm.undefined, handle);
    handle.dispose();
  }

  get #bytes(): Uint8Array {
    return new Uint8Array(this.#memory.buffer);
  }

  /** Left alone, the memory grows 64 KiB at a time, and V8 collects its own garbage at each step. */
  #keepHeadroom(): void {
    if (this.grownBytes > HEADROOM_BYTES) reserve(this.vm, HEADROOM_BYTES);
  }

  #options() {
    return {
      ...engine(),
      interruptHandler: () => this.host !== undefined && (this.#keepHeadroom(), this.host.shouldStop()),
      moduleLoader: { load: refuseModule },
      wasi: (memory: WebAssembly.Memory) => this.surroundings.wasi(memory),
    };
  }

  readonly #onCall = (name?: JSValueHandle, argument?: JSValueHandle): JSValueHandle => {
    // The guest takes its own reference to an answer, and ours can go only after that.
    this.#answer?.dispose();
    return (this.#answer = this.vm.newString(this.host?.call(read(name), read(argument)) ?? ''));
  };
}

function refuseModule(name: string): never {
  throw new Error(`cannot import '${name}'`);
}

function read(text: JSValueHandle | undefined): string {
  if (!text?.isString) throw new TypeError('the host takes strings');
  if (text.length > MAX_ARGUMENT_LENGTH) throw new RangeError('the text is too long');
  return text.toString();
}
