// Saves the heap of a child that has loaded TypeScript and read the language's declarations, which takes longer than
// checking a small project. Node builds a snapshot only from a single CommonJS file.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { serialize } from 'node:v8';
import { build } from 'esbuild';
import { heapFlags, SNAPSHOT } from '../dist/typescript/front-end.js';

const entry = new URL('../dist/typescript/snapshot.js', import.meta.url);
const bundle = `${SNAPSHOT}.cjs`;
const typescript = createRequire(import.meta.url).resolve('typescript');

await build({
  entryPoints: [fileURLToPath(entry)],
  outfile: bundle,
  bundle: true,
  platform: 'node',
  minifyWhitespace: true,
  define: {
    'import.meta.url': JSON.stringify(entry),
    __filename: JSON.stringify(typescript),
    __dirname: JSON.stringify(dirname(typescript)),
  },
  logLevel: 'error',
  plugins: [
    {
      // As built, it loads TypeScript in a way that a bundler cannot follow.
      name: 'api',
      setup: (bundler) =>
        bundler.onLoad({ filter: /typescript[\\/]api\.js$/ }, () => ({
          contents: "export const ts = require('typescript');",
        })),
    },
  ],
});

const run = (rest, input) =>
  spawnSync(process.execPath, [...heapFlags(), '--snapshot-blob', SNAPSHOT, ...rest], { env: {}, input });
const saved = run(['--build-snapshot', bundle]);
rmSync(bundle);
const { status, stderr } =
  saved.status === 0 ? run(['60000'], serialize({ format: 2, files: new Map(), actions: [] })) : saved;
if (status !== 0) {
  rmSync(SNAPSHOT, { force: true });
  console.warn(`This Node cannot use a snapshot, so checking TypeScript will be slower.\n${stderr}`);
}
