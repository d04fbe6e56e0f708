import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { trimExports } from './trim-exports.js';

export const require = createRequire(import.meta.url);

const read = (name: string) => readFileSync(require.resolve(`quickjs-wasi/${name}`));
const compiled = new Map<string, WebAssembly.Module>();

/** One of `quickjs-wasi`'s binaries, compiled once. */
export function binary(name: string): WebAssembly.Module {
  const module = compiled.get(name) ?? new WebAssembly.Module(read(name));
  compiled.set(name, module);
  return module;
}

/** QuickJS without the 345 exports that only extensions link to, which are half of what an instance costs. */
export const leanEngine = new WebAssembly.Module(
  trimExports(read('quickjs.wasm'), /^(qjs_.*|wasm_.*|memory|_initialize|__stack_pointer)$/),
);
