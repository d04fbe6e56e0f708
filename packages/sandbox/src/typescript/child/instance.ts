import { randomFillSync } from 'node:crypto';
import { type JSValueHandle, MAX_STACK_SIZE, QuickJS } from 'quickjs-wasi';
import type { Feature } from '../messages.js';
import { compilePrelude, moduleName } from './prelude.js';
import { binary } from './quickjs.js';

/** Above the largest reply in base64. It bounds what a guest can have copied out of its capped memory. */
const MAX_ARGUMENT_LENGTH = 8 * 2 ** 20;
const CLOCK_REALTIME = 0;

export const prelude = await compilePrelude();

/** All that the code in an instance can reach. */
export interface Host {
  call(name: string, argument: string): string;
  shouldStop(): boolean;
}

/** A QuickJS instance that holds the SDK, and has run no Assistant's code. It serves one attempt. */
export interface Instance {
  vm: QuickJS;
  /** Calls one of the `entries` of `guest/main.ts`. */
  enter(name: string, argument: JSValueHandle): void;
  memoryBytes(): number;
  host?: Host;
}

export async function createInstance(extensions: Feature[] = []): Promise<Instance> {
  let memory: WebAssembly.Memory;
  let started = false;
  const vm = await QuickJS.create({
    wasm: binary('quickjs.wasm'),
    extensions: extensions.map((name) => ({ name, wasm: binary(`${name}.so`) })),
    maxStackSize: MAX_STACK_SIZE,
    timezoneOffset: 0,
    interruptHandler: () => instance.host?.shouldStop() ?? false,
    moduleLoader: { normalize: moduleName, load: refuseModule },
    wasi(given: WebAssembly.Memory) {
      memory = given;
      return {
        clock_time_get(clock: number, _precision: bigint, address: number) {
          const reading = new DataView(memory.buffer, address, 8);
          // QuickJS seeds Math.random() from the time of day as it starts, which two instances could share.
          if (clock === CLOCK_REALTIME && !started) randomFillSync(reading);
          else reading.setBigUint64(0, BigInt(Date.now()) * 1_000_000n, true);
          return 0;
        },
      };
    },
  });
  started = true;

  const instance: Instance = {
    vm,
    enter: (name, argument) => void vm.callFunction(entries.getProp(name), vm.undefined, argument),
    memoryBytes: () => memory.buffer.byteLength,
  };
  let answer: JSValueHandle | undefined;
  const host = vm.newFunction('host', (name, argument) => {
    // The guest takes its own reference to an answer, and ours can go only after that.
    answer?.dispose();
    return (answer = vm.newString(instance.host?.call(read(name), read(argument)) ?? ''));
  });
  vm.global.setProp('host', host);
  for (const module of prelude.always) vm.evalBytecode(module);
  vm.executePendingJobs();
  const entries = vm.global.getProp('entries');
  return instance;
}

function refuseModule(name: string): never {
  throw new Error(`cannot import '${name}'`);
}

function read(text: JSValueHandle | undefined): string {
  if (!text?.isString) throw new TypeError('the host takes strings');
  if (text.length > MAX_ARGUMENT_LENGTH) throw new RangeError('the text is too long');
  return text.toString();
}
