// Much of a compiler child's time goes to V8 compiling TypeScript's 9 MB of source, so V8's result is kept on disk.
// Node's own compile cache would do this, but Node 20 has none.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { createRequire, Module } from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

const require = createRequire(import.meta.url);

/**
 * Loads a package's CommonJS file so that a later `require` finds it. Call the result after some real work: V8 compiles
 * a function at its first use, and the cache holds only those that it has compiled.
 */
export function preload(file: string): () => void {
  const cache = cacheOf(file);
  const cachedData = readIfThere(cache);
  const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(file, 'utf8')}\n})`;
  const script = new Script(source, { filename: file, cachedData });
  const module = new Module(file);
  script.runInThisContext()(module.exports, createRequire(file), module, file, dirname(file));
  module.loaded = true;
  require.cache[file] = module;

  let saved = cachedData !== undefined && !script.cachedDataRejected;
  return () => {
    if (!saved) save(cache, script);
    saved = true;
  };
}

/** The cache is code, so it stays in the package's own folder: whoever can write it could change the package anyway. */
function cacheOf(file: string): string {
  // V8 checks only the length of the source, and takes a cache only from the same version and flags.
  const key = JSON.stringify([file, statSync(file).mtimeMs, process.version, process.arch, process.execArgv]);
  return join(dirname(file), '.cache', createHash('sha256').update(key).digest('hex'));
}

function readIfThere(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

function save(path: string, script: Script): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    // Renamed into place, so that another child never reads half of it.
    const draft = `${path}.${process.pid}`;
    writeFileSync(draft, script.createCachedData());
    renameSync(draft, path);
  } catch {
    // A read-only installation goes without.
  }
}
