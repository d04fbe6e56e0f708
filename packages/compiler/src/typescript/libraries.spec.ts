import { beforeAll, expect, test } from '@jest/globals';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
// From the build, since Jest cannot transform `import = require`.
import { ts } from '../../dist/typescript/api.js';
import { createProgram } from '../../dist/typescript/host.js';
import { contractOf, diagnosticsOf, expectMarked, FORMAT_2, object } from '../../test/harness.js';
import { readInProcess } from '../../test/in-process.js';
import { jobOf } from './front-end.js';

const action = (imports: string, handler = 'async () => ({})') =>
  `import { action } from '@tokenward/sdk';\n${imports}\nexport const run = action({ description: 'Do it.' }, ${handler});\n`;

function library(name: string, files: Record<string, string>, manifest = {}): Record<string, string> {
  const all = {
    'index.js': '',
    'package.json': JSON.stringify({ name, version: '1.0.0', ...manifest }),
    ...files,
  };
  return Object.fromEntries(Object.entries(all).map(([file, text]) => [`.libraries/${name}/${file}`, text]));
}

const listing = (...names: string[]) => Object.fromEntries(names.map((name) => [name, '^1.0.0']));
const says = (word: string) => `export declare const word: '${word}';`;
const word = (value: string) => ({ type: 'string', enum: [value] });

beforeAll(readInProcess);

test("finds a library's types as an editor does, and takes one with none as `any`", async () => {
  const { actions } = await contractOf({
    ...FORMAT_2,
    'package.json': `\uFEFF${JSON.stringify({ dependencies: listing('plain', '@scope/mapped', 'typed-apart', 'nesting', 'untyped') })}`,
    ...library('plain', { 'out/main.d.ts': says('types') }, { types: 'out/main.d.ts' }),
    ...library(
      '@scope/mapped',
      {
        'a.d.mts': says('import'),
        'a.mjs': '',
        'a.d.cts': says('require'),
        'b.d.ts': says('browser'),
        'b.js': '',
      },
      { exports: { '.': { require: './a.cjs', import: './a.mjs' }, './b': { browser: './b.js' } } },
    ),
    ...library('typed-apart', {}),
    ...library('@types/typed-apart', { 'index.d.ts': says('apart') }),
    ...library('nesting', {
      'index.d.ts': "export * from 'plain';",
      'node_modules/plain/index.d.ts': says('nested'),
    }),
    ...library('untyped', {}),
    'lib/data.json': '\uFEFF{ "size": 1 }',
    'lib/more/index.ts': "export const more = 'more';",
    'actions/_shared.ts': 'export const shared = true;',
    'actions/a.test.ts': "import '@jest/globals';",
    'actions/a.ts': action(
      `import { word as plain } from 'plain';
import { word as mapped } from '@scope/mapped';
import { word as browser } from '@scope/mapped/b';
import { word as apart } from 'typed-apart';
import { word as nested } from 'nesting';
import untyped from 'untyped';
import data from '../lib/data.json' with { type: 'json' };
import '../lib/more';
import '../lib/more/index.ts';
import './_shared.js';`,
      'async () => ({ plain, mapped, browser, apart, nested, size: data.size, any: untyped((x) => x) }) as const',
    ),
  });
  const typed = {
    plain: word('types'),
    mapped: word('import'),
    browser: word('browser'),
    apart: word('apart'),
    nested: word('nested'),
    size: { type: 'number' },
  };
  expect(actions[0]?.output_schema).toEqual(object({ ...typed, any: {} }, Object.keys(typed)));
});

test('says why each import cannot work', () =>
  expectMarked({
    ...FORMAT_2,
    'package.json': JSON.stringify({
      dependencies: listing('listed', 'absent'),
      devDependencies: listing('tool'),
    }),
    ...library('listed', { 'index.d.ts': `/// <reference types="node" />\n${says('listed')}` }),
    ...library('@types/node', { 'index.d.ts': 'declare var onlyInNode: 1;' }),
    ...library('hoisted', { 'index.d.ts': says('hoisted') }),
    'lib/view.tsx': '',
    'lib/claims.d.ts': "declare module 'node:net';",
    'lib/broken.json': '{\n"a": } //! syntax_error',
    'lib/uses.ts': "export { default } from './broken.json';",
    'actions/a.ts': action(`import 'hoisted'; //! third_party_import
import 'constructor'; //! third_party_import
import 'tool'; //! library_for_development
import 'absent'; //! library_not_packed
import type { Other } from 'listed/other'; //! module_not_found
import { other } from 'listed'; //! type_error
import '../../node_modules/listed'; //! module_not_found
import '/node_modules/listed'; //! module_not_found
import '@/lib/uses'; //! module_not_found
import '../lib/view.jsx'; //! module_not_found
import '../lib/absent.json'; //! module_not_found
import { connect } from 'node:net'; //! node_module
import { spawn } from 'child_process'; //! node_module
void onlyInNode; //! type_error`),
  }));

test("names the member of a library's type that JSON cannot carry, on the line that uses it", async () => {
  const found = await diagnosticsOf({
    ...FORMAT_2,
    'package.json': JSON.stringify({ dependencies: listing('shop') }),
    ...library('shop', { 'index.d.ts': 'export interface Order { /** @odd */ total: { cents: bigint } }' }),
    'actions/a.ts': action("import type { Order } from 'shop';", 'async (_: { order: Order }) => ({})'),
  });
  expect(found).toMatchObject([
    { line: 3, message: expect.stringContaining('in `total.cents`, JSON cannot carry `bigint`') },
  ]);
});

test("names a library's objects where writing them out would pass the limit", async () => {
  const levels = Array.from({ length: 40 }, (_, n) => `export interface T${n + 1} { a?: T${n}; b?: T${n} }`);
  const { actions } = await contractOf({
    ...FORMAT_2,
    'package.json': JSON.stringify({ dependencies: listing('vast') }),
    ...library('vast', { 'index.d.ts': `export interface T0 { again?: T40 }\n${levels.join('\n')}` }),
    'actions/a.ts': action("import type { T40 } from 'vast';", 'async (): Promise<T40> => ({})'),
  });
  const level = object({ a: { $ref: '#/$defs/T39' }, b: { $ref: '#/$defs/T39' } }, []);
  expect(actions[0]?.output_schema).toMatchObject({ ...level, $defs: { T40: level } });
});

test("reads nothing from disk on a library's word, though a plain compiler would", () => {
  const folder = mkdtempSync(join(tmpdir(), 'tokenward-'));
  try {
    const outside = join(folder, 'outside.d.ts');
    const climbed = '../'.repeat(32) + outside.slice(1);
    writeFileSync(outside, says('canary'));
    const sources = {
      ...library('a', {}, { types: outside }),
      ...library('b', {}, { types: climbed }),
      ...library('c', { 'index.d.ts': `/// <reference path="${climbed}" />` }),
      ...library('d', { 'index.d.ts': `export * from '${climbed.replace('.d.ts', '')}';` }),
    };
    const readsCanary = (program: ts.Program) =>
      program.getSourceFiles().some(({ text }) => text.includes("'canary'"));
    for (const [file, text] of Object.entries(sources)) {
      const path = join(folder, file.replace('.libraries', 'node_modules'));
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    }
    for (const name of 'abcd') {
      const use = `import '${name}';`;
      writeFileSync(join(folder, 'control.ts'), use);
      expect(readsCanary(ts.createProgram([join(folder, 'control.ts')], { noLib: true, types: [] }))).toBe(
        true,
      );
      const files = Object.entries({ ...sources, 'lib/use.ts': use });
      const job = jobOf(new Map(files.map(([file, text]) => [file, Buffer.from(text)])), 2);
      expect(readsCanary(createProgram(job).program)).toBe(false);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
});
