import { beforeAll, describe, expect, test } from '@jest/globals';
import type { ActionContract } from '@tokenward/contracts';
import { FILE_SCHEMA } from '@tokenward/schemas';
import { contractOf, diagnosticsOf, expectMarked, FORMAT_2, object } from '../../../test/harness.js';
import { readInProcess } from '../../../test/in-process.js';

const HEAD = "import { action, type Context, type File, type Integer } from '@tokenward/sdk';";
const action = (handler: string, before = '') =>
  `${HEAD}\n${before}\nexport const run = action({ description: 'Do it.' }, ${handler});\n`;

const [string, number, integer, boolean, none] = ['string', 'number', 'integer', 'boolean', 'null'].map(
  (type) => ({ type }),
);
const choice = (...values: string[]) => ({ type: 'string', enum: values });
const list = (items: unknown) => ({ type: 'array', items });
const map = (values: unknown) => ({ type: 'object', additionalProperties: values });
const anyOf = (...options: unknown[]) => ({ anyOf: options });
const ref = (name: string) => ({ $ref: `#/$defs/${name}` });
const id = { type: 'string', description: 'An id.', maxLength: 32 };

const NAMED = `
/** An id. @maxLength 32 */
type Id = string;
/** @format email */
type Mail = string;
/** How urgent. */
enum Priority { Low = 'low', High = 'high' }
enum Level { One = 1, Two }
interface Box<T> { value: T }
interface Boxed extends Box<Id> { size: Integer }
interface Zone { /** Its name. @minLength 1 */ name: string; id: Id; paused?: boolean }
type Maybe<T> = T | null;
type Flags<T> = { [K in keyof T]-?: boolean };
type Unbox<T> = T extends Box<infer V> ? V : never;
type Shape = { kind: 'dot' } | { kind: 'line'; length: number };
interface Tree<T> { value: T; children: Tree<T>[] }
type Json = string | Json[] | { [key: string]: Json };
const KINDS = ['TXT', 'A', 'low'] as const;
const DAYS = 7 * 2;
const TAGS = ['a'];
class Point { x = 0; #hidden = 1; get far() { return this.#hidden; } move() {} }
class Money { cents = 1n; toJSON() { return { amount: String(this.cents) }; } }
`;
const name = { type: 'string', description: 'Its name.', minLength: 1 };
const line = object({ kind: choice('line'), length: number });
const tree = object({ value: id, children: list(ref('Tree')) });

/** The same in an input and in a result. */
const TYPES: [string, object, object?][] = [
  ['Integer | null', anyOf(integer, none)],
  ['true', { type: 'boolean', enum: [true] }],
  ['boolean | string', anyOf(boolean, string)],
  ["'z' | 'high' | 'a'", choice('z', 'high', 'a')],
  ["2 | -1 | 'all'", anyOf({ type: 'integer', enum: [2, -1] }, choice('all'))],
  ["'a' | (string & {})", anyOf(choice('a'), string)],
  ['Priority', { ...choice('low', 'high'), description: 'How urgent.' }],
  ['Priority.High', choice('high')],
  ['Level', { type: 'integer', enum: [1, 2] }],
  ['(typeof KINDS)[number]', choice('TXT', 'A', 'low')],
  ['Id | Mail', anyOf(id, { type: 'string', format: 'email' })],
  ['Maybe<Id>', { ...anyOf({ type: 'string', maxLength: 32 }, none), description: 'An id.' }],
  ['Maybe<Box<Id>[]>', anyOf(list(object({ value: id })), none)],
  ['readonly Id[]', list(id)],
  ['ReadonlyArray<Id>', list(id)],
  [
    '[Id, count?: Integer]',
    { type: 'array', prefixItems: [id, integer], items: false, minItems: 1, maxItems: 2 },
  ],
  ['readonly [number, ...Id[]]', { type: 'array', prefixItems: [number], items: id, minItems: 1 }],
  ['unknown', {}],
  ['any[]', list({})],
  ['object', map({})],
  ['Record<string, Id | undefined>', map(id)],
  ['Record<Mail, number>', { ...map(number), propertyNames: { type: 'string', format: 'email' } }],
  [
    'Record<`x.${string}`, 1>',
    { ...map({ type: 'integer', enum: [1] }), propertyNames: { type: 'string', pattern: '^x\\.[\\s\\S]*$' } },
  ],
  [
    '{ [n: number]: Id }',
    { ...map(id), propertyNames: { type: 'string', pattern: expect.stringContaining('\\d') } },
  ],
  ['{ a: Id; [key: string]: string }', { ...object({ a: id }), additionalProperties: string }],
  ['Partial<Record<Priority, Id>>', object({ low: id, high: id }, [])],
  ['Record<string, never>', object({})],
  ['{ a: string | undefined; b?: never }', object({ a: string }, [])],
  ["Pick<Zone, 'name'>", object({ name })],
  ["Required<Omit<Zone, 'name'>>", object({ id, paused: boolean })],
  ["Zone['name']", name],
  ['Flags<Zone>', object({ name: boolean, id: boolean, paused: boolean })],
  ['Unbox<Box<Integer>>', integer],
  ['Box<Box<Id>>', object({ value: object({ value: id }) })],
  ['Readonly<Boxed>', object({ size: integer, value: id })],
  ['Box<Id> & { more: null }', object({ value: id, more: none })],
  ["string & { __brand: 'Sku' }", string],
  ['Shape', anyOf(object({ kind: choice('dot') }), line)],
  ["Shape & { kind: 'line' }", line],
  ['Tree<Id>', ref('Tree'), { Tree: tree }],
  ['Json', ref('Json'), { Json: anyOf(string, list(ref('Json')), map(ref('Json'))) }],
];

const INPUTS: [string, object][] = [
  ['', object({})],
  ['_, ctx: Context', object({})],
  ['input: unknown', { ...object({}), additionalProperties: {} }],
  ['input: Record<string, Id>', { ...object({}), additionalProperties: id }],
  ['input?: { scan?: File }', object({ scan: FILE_SCHEMA }, [])],
  ['input: Tree<Id>', { ...tree, $defs: { Tree: tree } }],
  [
    "{ a = 30, b: renamed = 'x', c = DAYS, d = Priority.Low, e = null, f = [-1], g = TAGS, h = Date.now() }: { a?: number; b?: string; c?: number; d?: Priority.Low; e?: null; f?: number[]; g?: string[]; h?: number } = {}",
    object(
      {
        a: { ...number, default: 30 },
        b: { ...string, default: 'x' },
        c: { ...number, default: 14 },
        d: { ...choice('low'), default: 'low' },
        e: { ...none, default: null },
        f: { ...list(number), default: [-1] },
        g: { ...list(string), default: ['a'] },
        h: number,
      },
      [],
    ),
  ],
  [
    '{ a: { value = 1 } = {} }: { a?: Partial<Box<number>>; b: Partial<Box<number>> }',
    object(
      {
        a: { ...object({ value: { ...number, default: 1 } }, []), default: {} },
        b: object({ value: number }, []),
      },
      ['b'],
    ),
  ],
  [
    `{ a = 30 }: {
      /** Days. @default 30 */ a?: number;
      /** @default 'two words' */ b: string;
      /** @default main */ c?: string;
      /** @defaultValue \`Level.Two\` */ d?: Level;
      /** @default { value: [true] } */ e?: Box<boolean[]>;
      /** @default undefined */ f?: string;
      /** @default 1 */ g?: '1';
    }`,
    object(
      {
        a: { ...number, description: 'Days.', default: 30 },
        b: { ...string, default: 'two words' },
        c: { ...string, default: 'main' },
        d: { type: 'integer', enum: [1, 2], default: 2 },
        e: { ...object({ value: list(boolean) }), default: { value: [true] } },
        f: string,
        g: { ...choice('1'), default: '1' },
      },
      [],
    ),
  ],
];

const RESULTS: [string, object][] = [
  [
    'async () => ({ when: new Date(), link: new URL("https://example.com") })',
    object({ when: { ...string, format: 'date-time' }, link: string }),
  ],
  [
    'async () => ({ point: new Point(), price: new Money() })',
    object({ point: object({ x: number }), price: object({ amount: string }) }),
  ],
  [
    'async () => ({ data: JSON.parse("1"), none: [], first: [[1].at(0)] })',
    object({ data: {}, none: { ...list({}), maxItems: 0 }, first: list(number) }, ['none', 'first']),
  ],
  [
    'async () => { if (DAYS) return { n: 1 + 1 }; return { n: 1 + 1, why: String(1) }; }',
    object({ n: number, why: string }, ['n']),
  ],
  [
    'async (): Promise<Shape> => ({ kind: "dot" })',
    object({ kind: choice('dot', 'line'), length: number }, ['kind']),
  ],
  [
    'async () => ({ byName: TAGS.reduce((all, tag) => ({ ...all, [tag]: 1 }), {}), data: [1 as unknown][0] ?? 0 })',
    object({ byName: map({}), data: {} }),
  ],
  ['async () => ({})', object({})],
  ['async () => JSON.parse("{}")', map({})],
  ['async () => { throw new Error(); }', object({})],
  ['(<F,>(wrapped: F) => wrapped)(() => Promise.resolve({ n: 1 as Integer }))', object({ n: integer })],
];

beforeAll(readInProcess);

describe('the contract of a format 2 Assistant', () => {
  const actions = new Map<string, ActionContract>();
  const same = (type: string) => `async (input: { it: ${type} }): Promise<{ it: ${type} }> => input`;
  const taking = (parameters: string) => `async (${parameters}) => ({})`;

  beforeAll(async () => {
    const handlers = [
      ...TYPES.map(([type]) => same(type)),
      ...INPUTS.map(([parameters]) => taking(parameters)),
      ...RESULTS.map(([handler]) => handler),
    ];
    const sources = handlers.map((handler, n) => [`actions/a${n}.ts`, action(handler, NAMED)]);
    const contract = await contractOf({ ...FORMAT_2, ...Object.fromEntries(sources) });
    for (const one of contract.actions) actions.set(handlers[Number(one.id.slice(1))]!, one);
  });

  test.each(TYPES.map(([type, it, $defs]) => ({ type, it, $defs })))(
    'describes $type',
    ({ type, it, $defs }) => {
      const schema = { ...object({ it }), $defs };
      expect(actions.get(same(type))?.input_schema).toEqual(schema);
      expect(actions.get(same(type))?.output_schema).toEqual(schema);
    },
  );

  test.each(INPUTS)('takes (%s)', (parameters, schema) => {
    expect(actions.get(taking(parameters))?.input_schema).toEqual(schema);
  });

  test.each(RESULTS)('gives the result of %s', (handler, schema) => {
    expect(actions.get(handler)?.output_schema).toEqual(schema);
  });
});

describe('the diagnostics of a format 2 Assistant', () => {
  test('name all that JSON cannot carry, and each default that cannot hold', () =>
    expectMarked({
      ...FORMAT_2,
      'actions/a.ts': action(
        'async (input: Input) => ({})',
        `interface Input {
  a: Date; //! unsupported_type
  b: Map<string, string>; //! unsupported_type
  c: Set<string>[]; //! unsupported_type
  d: bigint | null; //! unsupported_type
  e: () => void; //! unsupported_type
  f: { call(): void }; //! unsupported_type
  g: symbol; //! unsupported_type
  h: Uint8Array; //! unsupported_type
  i: [...string[], number]; //! unsupported_type
  j: Context; //! unsupported_type
  k: File[]; //! misplaced_file
  l: Unknown; //! type_error
  m: 1e300; //! invalid_choice
  /** @maxLenght 3 */ n: string; //! invalid_annotation
  /** @default the first zone */ o?: string; //! default_not_literal
  /** @default 30 days */ p?: number; //! default_not_literal
  /** @default "30" */ q?: number; //! invalid_schema
  /** @default [1 */ r?: number[]; //! default_not_literal
}`,
      ),
      'actions/b.ts': action(
        `async ({
  a = 14, //! default_conflict
  b = Date.now(), //! default_conflict
  c = 30,
}: Record<'a' | 'b' | 'c', unknown> & { /** @default 30 */ a: number; /** @default 30 */ b: number }) => ({
  late: Promise.resolve(1), //! unsupported_type
  error: new Error(), //! unsupported_type
  bytes: new Uint8Array(), //! unsupported_type
})`,
      ),
      'actions/c.ts': action('async (input) => { //! type_missing //! unsupported_type\n}'),
      'actions/d.ts': action(
        'async (_: { a: 1 } | { b: 1 }) => [1] //! input_not_object //! result_not_object\n',
      ),
      'actions/e.ts': action('async (_: string[]) => ({}) //! input_not_object\n'),
      'actions/g.ts': `${HEAD}export const run = action(
  { description: 'G', integrations: ['a'].map(String) }, //! declaration_not_constant
  async (_: { a: bigint }) => ({}), //! unsupported_type
);`,
      'actions/h.ts': action('async ({ days = 30 }) => ({ days }) //! type_error //! type_missing\n'),
      'actions/f.ts': action('async (ctx: Context) => ({}) //! unsupported_type\n'),
    }));

  test('come from the manifest, imports, the checker and the contract in one run', async () => {
    const found = await diagnosticsOf({
      'shimpz.toml': FORMAT_2['shimpz.toml'].replace('"1.0.0"', '"one"'),
      'actions/a.ts': `${HEAD}
import { z } from 'zod';
const here = absent + require;
export const run = action(
  { description: 'Do it.', integrations: ['github'] },
  async (input: { when: Date }) => ({ n: input.absent, m: z.any((x) => x) }),
);`,
    });
    expect(found.map(({ file, line, message }) => `${file}:${line} ${message}`)).toEqual([
      expect.stringMatching(/a.ts:2 .*npm install zod/),
      expect.stringMatching(/a.ts:3 the sandbox has no `require`/),
      expect.stringMatching(/a.ts:3 Cannot find name 'absent'/),
      expect.stringMatching(/a.ts:5 .*github/),
      expect.stringMatching(/a.ts:6 .*'absent' does not exist/),
      expect.stringMatching(/a.ts:6 JSON cannot carry `Date`; .*@format date-time/),
      expect.stringMatching(/shimpz.toml:4 /),
    ]);
  });

  test('refuse a type that never ends, and still read its neighbours', async () => {
    const found = await diagnosticsOf({
      ...FORMAT_2,
      'actions/a.ts': action('async (_: Nest<1>) => ({})', 'interface Nest<T> { a: Nest<T[]> }'),
      'actions/b.ts': action('async (_: Same<1>) => ({})', 'interface Same<T> { a?: Same<T | T> }'),
    });
    expect(found.map(({ file, code }) => `${file} ${code}`)).toEqual(['actions/a.ts type_too_deep']);
  });
});
