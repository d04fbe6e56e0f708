import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CompileFlags, EvalFlags, QuickJS } from 'quickjs-wasi';
import { binary, require } from './quickjs.js';

// Our own modules, as they are named inside an instance: `:sdk/text.js`, `:guest/main.js`.
const FOLDERS: Record<string, URL> = {
  ':sdk': new URL('.', pathToFileURL(require.resolve('@tokenward/sdk'))),
  ':guest': new URL('../guest/', import.meta.url),
};
const ALIASES = new Map([
  ['@tokenward/sdk', ':sdk/index.js'],
  ['@tokenward/sdk/runtime', ':sdk/runtime.js'],
  [':sdk/platform.js', ':guest/platform.js'],
]);

export function moduleName(from: string, specifier: string): string {
  const name = specifier.startsWith('./') ? posix.join(posix.dirname(from), specifier) : specifier;
  return ALIASES.get(name) ?? name;
}

function read(name: string): string {
  const [folder = '', ...path] = name.split('/');
  return readFileSync(new URL(path.join('/'), FOLDERS[folder]), 'utf8');
}

/** The SDK and the globals as bytecode. In `always`, each module comes after those that it imports. */
export async function compilePrelude(): Promise<{ always: Uint8Array[]; url: Uint8Array; version: string }> {
  const imports = new Map<string, Set<string>>();
  function normalize(from: string, specifier: string): string {
    const name = moduleName(from, specifier);
    imports.set(from, (imports.get(from) ?? new Set<string>()).add(name));
    return name;
  }
  const engine = await QuickJS.create({
    wasm: binary('quickjs.wasm'),
    moduleLoader: { normalize, load: read },
  });
  const compile = (name: string) =>
    engine.compile(read(name), name, EvalFlags.TYPE_MODULE, CompileFlags.STRIP_SOURCE);

  const always = new Map<string, Uint8Array>();
  function add(name: string): void {
    if (always.has(name)) return;
    const bytecode = compile(name);
    imports.get(name)?.forEach(add);
    always.set(name, bytecode);
  }
  add(':guest/main.js');
  return {
    always: [...always.values()],
    url: compile(':guest/url.js'),
    version: `QuickJS ${engine.versions.quickjs}`,
  };
}
