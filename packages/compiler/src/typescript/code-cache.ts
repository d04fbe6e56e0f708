// Loads TypeScript with the bytecode that the build left, since compiling it takes longer than checking a small project. Import it before
// `api.js`. V8 ignores bytecode from another version of itself, and then compiles as usual.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire, Module } from 'node:module';
import { dirname } from 'node:path';
import { Script } from 'node:vm';

const require = createRequire(import.meta.url);
const filename = require.resolve('typescript');
const { version } = require('typescript/package.json') as { version: string };
// Of the source, V8 compares only the length.
const cache = new URL(`typescript-${version}.bytecode`, import.meta.url);

const script = new Script(Module.wrap(readFileSync(filename).toString()), {
  filename,
  cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
});
const module = Object.assign(new Module(filename), { filename, loaded: true });
script.runInThisContext()(module.exports, createRequire(filename), module, filename, dirname(filename));
require.cache[filename] = module;

/** Saves the bytecode of every function that has run so far. */
export function saveCodeCache(): void {
  writeFileSync(cache, script.createCachedData());
}
