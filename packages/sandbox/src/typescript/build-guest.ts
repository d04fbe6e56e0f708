// Run by the build. It boots an instance with the SDK and the globals, and saves its memory for every attempt to start from.
import { build, type Plugin } from 'esbuild';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { STATUS_CODES } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CompileFlags, EvalFlags, QuickJS } from 'quickjs-wasi';
import { engine, GUEST_SNAPSHOT, reserve } from './child/quickjs.js';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

const ours: Plugin = {
  name: 'ours',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/platform\.js$/ }, ({ importer }) =>
      importer.includes('node_modules') ? undefined : { path: here('guest/platform.js') },
    );
    bundler.onResolve({ filter: /^process\/?$/ }, ({ path }) => ({ path, namespace: 'process' }));
    bundler.onLoad({ filter: /^/, namespace: 'process' }, () => ({ contents: 'module.exports = process' }));
  },
};

const { outputFiles, metafile } = await build({
  entryPoints: [here('guest/main.js')],
  alias: {
    path: 'path-browserify',
    stream: 'readable-stream',
    'stream/web': 'web-streams-polyfill',
  },
  define: { __STATUS_CODES__: JSON.stringify(STATUS_CODES) },
  plugins: [ours],
  ...{ bundle: true, format: 'iife', keepNames: true, metafile: true, write: false, logLevel: 'error' },
});

const vm = await QuickJS.create(engine());
vm.global.setProp(
  'host',
  vm.newFunction('host', () => vm.undefined),
);
// Compiled elsewhere, so that the source and the compiler's garbage are not in this memory.
const compiler = await QuickJS.create(engine());
const code = `"use strict";${outputFiles[0]?.text}`;
vm.evalBytecode(compiler.compile(code, 'sandbox', EvalFlags.TYPE_GLOBAL, CompileFlags.STRIP_SOURCE));
reserve(vm);
writeFileSync(GUEST_SNAPSHOT, QuickJS.serializeSnapshot(vm.snapshot()));

const folders = Object.keys(metafile.inputs).flatMap(
  (path) => /^[^(]*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
);
const licences = [...new Set(folders)].flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `${folder.split('node_modules/').at(-1)}\n\n${readFileSync(join(folder, name), 'utf8')}`),
);
writeFileSync(`${GUEST_SNAPSHOT}.licences.txt`, licences.join('\n\n'));
