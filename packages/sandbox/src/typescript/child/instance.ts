import { type JSValueHandle, MAX_STACK_SIZE, QuickJS } from 'quickjs-wasi';
import type { Entry } from '../guest/main.js';
import type { Feature } from '../messages.js';
import { compilePrelude, moduleName } from './prelude.js';
import { binary, leanEngine } from './quickjs.js';

/** Above the largest reply in base64. It bounds what a guest can have copied out of its capped memory. */
const MAX_ARGUMENT_LENGTH = 8 * 2 ** 20;
const HEADROOM_BYTES = 4 * 2 ** 20;

/** All that the code in an instance can reach. */
export interface Host {
  call(name: string, argument: string): string;
  shouldStop(): boolean;
}

/** A WebAssembly instance of QuickJS that holds the SDK and has run no Assistant's code. It serves one attempt. */
export class Instance {
  host: Host | undefined;
  vm!: QuickJS;
  #memory!: WebAssembly.Memory;
  #entries: JSValueHandle | undefined;
  #answer: JSValueHandle | undefined;

  /** Starts QuickJS from nothing. One with extensions is never copied, since `crypto` may keep a seed. */
  static async boot(extensions: Feature[]): Promise<Instance> {
    const instance = new Instance();
    const vm = (instance.vm = await QuickJS.create({
      ...instance.#options(),
      wasm: extensions.length > 0 ? binary('quickjs.wasm') : leanEngine,
      extensions: extensions.map((name) => ({ name, wasm: binary(`${name}.so`) })),
    }));
    vm.global.setProp('host', vm.newFunction('host', instance.#onCall));
    for (const module of prelude.always) vm.evalBytecode(module);
    vm.executePendingJobs();
    return instance;
  }

  /** A new instance, given the memory of one that had just booted: a third of the work. */
  static async copy(): Promise<Instance> {
    const instance = new Instance();
    const { memory, stackPointer } = booted;
    // The first MiB is the empty stack, and touching its pages would cost more than all the rest. So `restore` is
    // given the size to grow to, and nothing to write.
    const sizeOnly = Object.defineProperty(new Uint8Array(), 'byteLength', { value: memory.byteLength });
    instance.vm = await QuickJS.restore(
      { ...booted, memory: sizeOnly },
      { ...instance.#options(), wasm: leanEngine },
    );
    new Uint8Array(instance.#memory.buffer).set(memory.subarray(stackPointer), stackPointer);
    instance.vm.registerHostCallback('host', instance.#onCall);
    return instance;
  }

  get memoryBytes(): number {
    return this.#memory.buffer.byteLength;
  }

  enter(name: Entry, argument: string | JSValueHandle): void {
    const { vm } = this;
    this.#entries ??= vm.global.getProp('entries');
    const handle = typeof argument === 'string' ? vm.newString(argument) : argument;
    vm.callFunction(this.#entries.getProp(name), vm.undefined, handle);
    handle.dispose();
  }

  /** Left alone, the memory grows 64 KiB at a time, and V8 collects its own garbage at each step. */
  #keepHeadroom(): void {
    if (this.memoryBytes < HEADROOM_BYTES) return;
    const { wasm_malloc, wasm_free } = this.vm._getExports();
    wasm_free(wasm_malloc(HEADROOM_BYTES));
  }

  #options() {
    return {
      maxStackSize: MAX_STACK_SIZE,
      timezoneOffset: 0,
      interruptHandler: () => (this.#keepHeadroom(), this.host?.shouldStop() ?? false),
      moduleLoader: { normalize: moduleName, load: refuseModule },
      wasi: (memory: WebAssembly.Memory) => ((this.#memory = memory), {}),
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
const booted = (await Instance.boot([])).vm.snapshot();
