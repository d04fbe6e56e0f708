import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { MAX_STACK_SIZE, type QuickJS } from 'quickjs-wasi';

export const require = createRequire(import.meta.url);

export const GUEST_SNAPSHOT = fileURLToPath(new URL('../guest.snapshot', import.meta.url));

/** They keep no state outside the instance's memory. */
const EXTENSIONS = ['encoding', 'structured-clone'];
/** What an attempt can allocate before the memory grows. */
const ROOM_BYTES = 2 ** 20;

const compiled = new Map<string, WebAssembly.Module>();

function binary(name: string): WebAssembly.Module {
  const module =
    compiled.get(name) ?? new WebAssembly.Module(readFileSync(require.resolve(`quickjs-wasi/${name}`)));
  compiled.set(name, module);
  return module;
}

/** The options that every instance shares. */
export function engine() {
  return {
    wasm: binary('quickjs.wasm'),
    extensions: EXTENSIONS.map((name) => ({ name, wasm: binary(`${name}.so`) })),
    maxStackSize: MAX_STACK_SIZE,
    timezoneOffset: 0,
  };
}

/** Grows the memory, if need be, so that this much of it is free. */
export function reserve(vm: QuickJS, bytes = ROOM_BYTES): void {
  const { wasm_malloc, wasm_free } = vm._getExports();
  wasm_free(wasm_malloc(bytes));
}
