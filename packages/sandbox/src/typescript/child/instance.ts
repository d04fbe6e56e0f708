import { type JSValueHandle, MAX_STACK_SIZE, QuickJS, type Snapshot } from 'quickjs-wasi';
import type { Entry } from '../guest/main.js';
import type { Feature } from '../messages.js';
import { compilePrelude, moduleName } from './prelude.js';
import { binary } from './quickjs.js';
import { Surroundings } from './surroundings.js';

/** Above the largest reply in base64. It bounds what a guest can have copied out of its capped memory. */
const MAX_ARGUMENT_LENGTH = 24 * 2 ** 20;
/** What an attempt can allocate before the memory grows. */
const ROOM_BYTES = 2 ** 20;
const HEADROOM_BYTES = 4 * 2 ** 20;

/** All that the code in an instance can reach. */
export interface Host {
  call(name: string, argument: string): string;
  shouldStop(): boolean;
}

/** A WebAssembly instance of QuickJS that holds the SDK. Each attempt finds it as it was before any Assistant's code ran. */
export class Instance {
  host: Host | undefined;
  readonly surroundings = new Surroundings();
  vm!: QuickJS;
  #memory!: WebAssembly.Memory;
  #entries!: JSValueHandle;
  #answer: JSValueHandle | undefined;
  #booted: Snapshot | undefined;

  static async boot(extensions: Feature[]): Promise<Instance> {
    const instance = new Instance();
    const vm = (instance.vm = await QuickJS.create({
      ...instance.#options(),
      wasm: binary('quickjs.wasm'),
      extensions: extensions.map((name) => ({ name, wasm: binary(`${name}.so`) })),
    }));
    vm.global.setProp('host', vm.newFunction('host', instance.#onCall));
    for (const module of prelude.always) vm.evalBytecode(module);
    vm.executePendingJobs();
    instance.#entries = vm.global.getProp('entries');
    // One with extensions serves a single attempt, since `crypto` may keep a seed.
    if (extensions.length === 0) {
      // The library makes these handles at their first use and keeps them, so they must point into the snapshot.
      void [vm.undefined, vm.null, vm.true, vm.false];
      instance.#reserve(ROOM_BYTES);
      instance.#booted = vm.snapshot();
    }
    return instance;
  }

  /**
   * Puts back every byte of the memory and the stack pointer, which are all the state that the engine has. That costs
   * far less than a new instance. False if it cannot be done: a memory that has grown does not shrink.
   */
  reset(): boolean {
    if (this.#booted?.memory.byteLength !== this.memoryBytes) return false;
    new Uint8Array(this.#memory.buffer).set(this.#booted.memory);
    this.vm._getExports().__stack_pointer.value = this.#booted.stackPointer;
    this.host = this.#answer = undefined;
    this.surroundings.reset();
    return true;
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

  /** Left alone, the memory grows 64 KiB at a time, and V8 collects its own garbage at each step. */
  #keepHeadroom(): void {
    if (this.memoryBytes >= HEADROOM_BYTES) this.#reserve(HEADROOM_BYTES);
  }

  #reserve(bytes: number): void {
    const { wasm_malloc, wasm_free } = this.vm._getExports();
    wasm_free(wasm_malloc(bytes));
  }

  #options() {
    return {
      maxStackSize: MAX_STACK_SIZE,
      timezoneOffset: 0,
      interruptHandler: () => (this.#keepHeadroom(), this.host?.shouldStop() ?? false),
      moduleLoader: { normalize: moduleName, load: refuseModule },
      wasi: (memory: WebAssembly.Memory) => this.surroundings.wasi((this.#memory = memory)),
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

export const prelude = await compilePrelude();
