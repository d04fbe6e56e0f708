import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

export const require = createRequire(import.meta.url);

const read = (name: string) => readFileSync(require.resolve(`quickjs-wasi/${name}`));
const compiled = new Map<string, WebAssembly.Module>();

/** One of `quickjs-wasi`'s binaries, compiled once. */
export function binary(name: string): WebAssembly.Module {
  const module = compiled.get(name) ?? new WebAssembly.Module(read(name));
  compiled.set(name, module);
  return module;
}
