import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  build,
  contractOf,
  diagnosticsOf,
  expectMarked,
  INTEGRATION,
  MANIFEST,
  object,
} from '../../test/harness.js';
import { readInProcess } from '../../test/in-process.js';
// From the build, since Jest cannot transform `import = require`.
import { ts } from '../../dist/typescript/api.js';
import { createProgram } from '../../dist/typescript/host.js';
import { describeTypeScript, jobOf } from './front-end.js';

const HEAD = `import { action, integer, text, type Context, type File, type Integer } from '@tokenward/sdk';
type Done = { done: boolean };
`;
const HANDLER = 'async (): Promise<Done> => ({ done: true })';

function action({ before = '', declare = '', parameters = '', result = 'Done', body = '' } = {}): string {
  return `${HEAD}${before}
export const run = action({ description: 'Do it.', ${declare} }, async (${parameters}): Promise<${result}> => {
  ${body}
  throw new Error();
});
`;
}

const chain = (length: number, link: (name: string, previous: string) => string) =>
  Array.from({ length }, (_, n) => link(`T${n + 1}`, `T${n}`)).join('\n');

beforeEach(readInProcess);

describe('the contract of a TypeScript Assistant', () => {
  test('is derived with no code run, for 128 Actions', async () => {
    const source = action({ before: 'for (let n = 0; n >= 0; n++);' });
    const sources = Object.fromEntries(Array.from({ length: 128 }, (_, n) => [`actions/a${n}.ts`, source]));
    expect((await contractOf(sources)).actions).toHaveLength(128);
  });

  test('is refused for a top-level await, which the sandbox cannot run', () =>
    expectMarked({
      'actions/a.ts': action({
        before: `import '../lib/early.js';
const one = await Promise.resolve(1); //! top_level_await
const later = async () => await Promise.resolve(one);`,
        body: 'for await (const n of [later()]) await n;',
      }),
      'lib/early.ts': `for await (const n of [1]) void n; //! top_level_await
export const named = { async [await Promise.resolve('a')]() {} }; //! top_level_await`,
    }));

  test('comes with a warning, on its line, for an Action that can never write', async () => {
    const compiled = await build({
      'shimpz.toml': MANIFEST + INTEGRATION,
      'actions/a.ts': action({ declare: "integrations: ['cloudflare'],\neffect: 'mutating'" }),
    });
    expect(compiled.ok && compiled.value.warnings).toContainEqual(
      expect.objectContaining({ file: 'actions/a.ts', line: 5, code: 'never_writes' }),
    );
  });

  test('takes the forms that only TypeScript has', async () => {
    const { actions } = await contractOf({
      'actions/a.ts': action({ parameters: '_: {}, ctx: Context' }),
      'actions/b.ts': action({ parameters: '_: Record<string, never>, ctx: Context' }),
      'actions/c.ts': action({
        before: `/** An id. @maxLength 32 @minLength 1 */
type Id = string;
interface Box<T> { value: T }
interface Node {
  /** The nearest words win. @maxLength 8 @example abc */
  id: Id;
  parent: Pick<Node, 'id'>; /** Not about the next field. */
  boxed: Box<Box<Id>>;
}`,
        parameters: '_: Node',
      }),
      'tests/a.spec.ts': "import { test } from '@jest/globals';",
    });
    const id = { type: 'string', description: 'The nearest words win.', minLength: 1, maxLength: 8 };
    const value = { type: 'string', description: 'An id.', minLength: 1, maxLength: 32 };
    expect(actions.map(({ input_schema }) => input_schema)).toEqual([
      object({}),
      object({}),
      object({ id, parent: object({ id }), boxed: object({ value: object({ value }) }) }),
    ]);
  });
});

describe('the diagnostics of a TypeScript Assistant', () => {
  test('name every fault in the shape of an Action', () =>
    expectMarked({
      'actions/a.ts': 'export async function run() {} //! action_missing',
      'actions/b.ts': `${HEAD}export default action({ description: 'B' }, ${HANDLER}); //! action_not_named_run`,
      'actions/c.ts': `${action()}action({ description: 'C' }, ${HANDLER}); //! extra_action`,
      'actions/d.ts': `${HEAD}export const run = action({}, //! description_missing
(_: Done): Done => _); //! action_not_async`,
      'actions/e.ts': `${HEAD}export const run = action({ description: 'E' + '!' }, //! description_not_literal
async () => ({})); //! type_missing`,
      'actions/f.ts': action({
        declare: "\nintegrations: ['a'].map(String), //! declaration_not_constant\n",
      }),
      'actions/g.ts': action({ parameters: '\n_: string, //! input_not_object\n' }),
      'actions/h.ts': action({ parameters: '\nctx: Context, //! unsupported_type\n' }),
      'actions/i.ts': action({ parameters: '_: {\na?: string, //! input_optional\n}' }),
      'actions/j.ts': action({ result: '\nstring[] //! result_not_object\n' }),
      'actions/k.ts': `${HEAD}export const run = action({ description: 'K' }, [${HANDLER}][0]); //! function_not_found`,
      'actions/l.ts': action({
        body: "const n: Integer = 'one'; //! type_error\nprocess.exit(); //! type_error",
      }),
      'actions/m.ts': action({
        declare: "\nstoredInputs: ['key'], //! missing_human_request //! undeclared_stored_input\n",
      }),
      'actions/n.ts': action({ declare: "\nefect: 'read_only', //! type_error\n" }),
      'lib/more.ts': `${HEAD}action({ description: 'More' }, ${HANDLER}); //! extra_action`,
    }));

  test('name each refused type once, where it is written', () =>
    expectMarked({
      'actions/a.ts': action({ before: "import type { Odd } from '../lib/shapes';", result: 'Odd' }),
      'actions/b.ts': action({
        before: "import type { Odd } from '../lib/shapes';",
        parameters: '_: { odd: Odd }',
      }),
      'lib/shapes.ts': `${HEAD}
/** @maxLength 1 */
type Count = Integer; //! invalid_annotation
enum Colour { Red = 'red' }
const LOOSE = ['a'];
type Loop = Loop; //! recursive_type
interface Nest<T> { a: Nest<T[]> } //! recursive_type
interface Base {
  a: string | null; //! unsupported_type
}
export interface Odd extends Base {
  b: [number, number][]; //! unsupported_type
  c: Record<string, number>; //! unsupported_type
  d: Count;
  e: 1 | 2; //! invalid_choice
  f: 'x' | 'x'; //! choice_repeated
  g: File; //! misplaced_file
  h: Unknown; //! unsupported_type
  i: Odd[]; //! recursive_type
  /** @maxLenght 3 */ j: string; //! invalid_annotation
  k: { [key: string]: string }; //! unsupported_type
  l: any; //! unsupported_type
  m: unknown; //! unsupported_type
  n: string | number; //! unsupported_type
  o: Date; //! unsupported_type
  p: Colour; //! unsupported_type
  q: (typeof LOOSE)[number]; //! unsupported_type
  r: { [K in 'a']: string }; //! unsupported_type
  s: Loop;
  t: Nest<string>;
  u: { call(): void }; //! unsupported_type
  /** @pattern ( */ v: string; //! invalid_pattern
}`,
    }));

  test('refuse types that double at every level, or nest without end', async () => {
    jest.restoreAllMocks();
    const doubling = chain(
      30,
      (name, previous) => `type ${name}<T> = { a: ${previous}<T>; b: ${previous}<T> };`,
    );
    const nesting = chain(2000, (name, previous) => `interface ${name} { a: ${previous} }`);
    const [wide, deep] = await Promise.all([
      diagnosticsOf({
        'actions/a.ts': action({ before: `type T0<T> = T;\n${doubling}`, result: 'T30<Done>' }),
      }),
      diagnosticsOf({ 'actions/a.ts': action({ before: `type T0 = Done;\n${nesting}`, result: 'T2000' }) }),
    ]);
    expect(wide.map(({ code }) => code)).toContain('type_too_large');
    expect(deep.map(({ code }) => code)).toEqual(['type_too_deep']);
  });

  test('refuse text that cannot be read before the code runs', () =>
    expectMarked({
      'actions/a.ts': action({
        parameters: '{ n }: { n: Integer }, ctx: Context',
        body: `text(\`Hello \${n}\`, {}, { maxLength: 80 }); //! template_not_literal
  text('Loose'); //! template_unbounded
  text('Odd', undefined, { maxLength: n }); //! template_unbounded
  text('In {n}', { n }, { maxLength: 80 }); //! invalid_template_param
  text('At {n}', { n: integer(1, { digits: n }) }, { maxLength: 80 }); //! invalid_template_param
  await ctx.requestApproval({ title: text('Long', {}, { maxLength: 500 }) }); //! template_bound_too_large`,
      }),
    }));

  test('blame a broken import on its own line, and nothing that follows from it', () =>
    expectMarked({
      'actions/a.ts': action({ before: "import type { Odd } from '../lib/unreadable.js';", result: 'Odd' }),
      'actions/b.ts': action({ before: "import { z } from 'zod'; //! third_party_import", result: 'z.Any' }),
      'actions/c.ts': action({ before: "export * from 'node:fs'; //! third_party_import" }),
      'actions/d.ts': action({ body: "await import('yaml'); //! third_party_import" }),
      'actions/e.ts': action({ body: 'await import(String(1)); //! import_not_literal' }),
      'actions/f.ts': action({ before: "import '../lib/absent.js'; //! module_not_found" }),
      'actions/g.ts': action({ before: "import { absent } from './h.js'; //! type_error" }),
      'actions/h.ts': action({ before: "const fs = require('fs'); //! type_error" }),
      'lib/unreadable.ts': '\nexport interface Odd { a: ( } //! syntax_error',
    }));
});

describe('reading an upload', () => {
  const CAPS = { timeMs: 20_000, heapMiB: 512, reportBytes: 2 ** 20 };
  const read = (source: string | Buffer, caps = CAPS) =>
    describeTypeScript(new Map([['actions/a.ts', Buffer.from(source)]]), 'actions/a.ts', 1, caps);
  const refusal = (code: string) => ({ ok: false, diagnostics: [{ file: 'actions/a.ts', code }] });

  test('reads nothing outside the package, though a plain compiler would', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'tokenward-'));
    try {
      const outside = join(folder, 'outside');
      const climbed = '../'.repeat(32) + outside.slice(1);
      writeFileSync(`${outside}.ts`, "export type Secret = { a: 'canary' };");
      const ways = [
        `import { type Secret } from '${outside}';`,
        `import type { Secret } from '${climbed}.js';`,
        `export * from '${climbed}';`,
        `type Secret = import('${outside}').Secret;`,
        `import secret = require('${outside}');`,
        `void import('${outside}');`,
        `/// <reference path="${outside}.ts" />`,
        `/// <reference types="${outside}" />`,
      ];
      writeFileSync(`${outside}.d.ts`, "export type Secret = { a: 'canary' };");
      const readsCanary = (program: ts.Program) =>
        program.getSourceFiles().some(({ text }) => text.includes("'canary'"));
      for (const way of ways) {
        writeFileSync(join(folder, 'control.ts'), way);
        expect(readsCanary(ts.createProgram([join(folder, 'control.ts')], { noLib: true, types: [] }))).toBe(
          true,
        );
      }
      const sources = Object.fromEntries(ways.map((way, n) => [`lib/way${n}.ts`, way]));
      const files = new Map(Object.entries(sources).map(([file, text]) => [file, Buffer.from(text)]));
      for (const format of [1, 2] as const)
        expect(readsCanary(createProgram(jobOf(files, format)).program)).toBe(false);

      const found = await diagnosticsOf({
        ...sources,
        'actions/a.ts': action({ before: "import type { Secret } from 'mapped';", result: 'Secret' }),
        'actions/b.ts': action({ before: "import type { Secret } from '#mapped';", result: 'Secret' }),
        'tsconfig.json': JSON.stringify({
          files: [`${outside}.ts`],
          compilerOptions: { paths: { mapped: [outside] } },
        }),
        'package.json': JSON.stringify({ imports: { '#mapped': `${outside}.ts` } }),
      });
      expect(found.map(({ code }) => code)).toEqual([
        ...Array(2).fill('third_party_import'),
        ...Array(6).fill('module_not_found'),
        ...Array(2).fill('reference_directive'),
      ]);
      expect(JSON.stringify(found)).not.toContain('canary');
    } finally {
      rmSync(folder, { recursive: true });
    }
  });

  test('stops at the time cap', async () => {
    expect(await read(action(), { ...CAPS, timeMs: 1 })).toMatchObject(refusal('compile_timed_out'));
  });

  test('stops at the memory cap', async () => {
    const doubling = chain(
      40,
      (name, previous) => `const ${name}: string[] = [...${previous}, ...${previous}];`,
    );
    const source = action({ before: `const T0 = ['a'];\n${doubling}`, declare: 'integrations: T40' });
    expect(await read(source, { ...CAPS, heapMiB: 64 })).toMatchObject(refusal('compile_out_of_memory'));
  });

  test('refuses source that nests past the stack, or is not UTF-8', async () => {
    expect(await read('['.repeat(100_000))).toMatchObject(refusal('source_too_deep'));
    expect(await read(Buffer.from([0xff, 0xfe]))).toMatchObject(refusal('syntax_error'));
  });
});
