import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import ts from 'typescript';
import { declarationsOf } from '../../apps/cli/src/client/declarations.js';
import { useFolders } from '../support/terminal.js';
import { action, compile, object } from './compile.js';

const folder = useFolders();
const [string, number, boolean] = ['string', 'number', 'boolean'].map((type) => ({ type }));
const ref = (name: string) => ({ $ref: `#/$defs/${name}` });
const map = (values: object, more = {}) => ({ type: 'object', additionalProperties: values, ...more });
const tuple = (prefixItems: unknown[], items: unknown, more = {}) => ({
  type: 'array',
  prefixItems,
  items,
  ...more,
});

const $defs = {
  Link: object({ next: { anyOf: [ref('Link'), { type: 'null' }] } }),
  Json: { anyOf: [number, { type: 'array', items: ref('Json') }, map(ref('Json'))] },
  Tree: tuple([string], ref('Tree'), { minItems: 1 }),
  Bag: map(number!, { properties: { inner: ref('Bag') } }),
  'a.b': string,
  'a-b': number,
};

const CASES: [schema: unknown, right: unknown[], wrong: unknown[]][] = [
  [{ type: 'string', enum: ['a', '"\\\n'] }, ['a', '"\\\n'], ['b', 1]],
  [{ type: 'number', enum: [-1.5, 0, 1e21] }, [-1.5, 0, 1e21], [1.5]],
  [{ type: 'boolean', enum: [true] }, [true], [false]],
  [{ type: 'integer' }, [1], ['1', null]],
  [{}, [null, { a: [1] }], []],
  [{ type: 'array', items: { anyOf: [string, number] } }, [[], ['a', 1]], ['a', [true]]],
  [{ type: 'array', items: { type: 'array', items: string } }, [[['a']]], [['a']]],
  [
    tuple([string, boolean], number, { minItems: 2 }),
    [
      ['a', true],
      ['a', true, 1],
    ],
    [['a'], ['a', true, 'b']],
  ],
  [
    tuple([string, { anyOf: [number, boolean] }], false, { minItems: 1 }),
    [['a'], ['a', 1]],
    [[], ['a', 1, 1]],
  ],
  [tuple([string], number, { maxItems: 1 }), [[], ['a']], [['a', 1]]],
  [tuple([], false), [[]], [[1]]],
  [object({}), [{}], [{ a: 1 }, 'a']],
  [
    object({ a: string, 'b c': { ...number, default: 3 } }, ['a']),
    [{ a: '' }, { a: '', 'b c': 1 }],
    [{}, { a: '', d: 1 }],
  ],
  [map(number!), [{}, { a: 1 }], [{ a: '' }]],
  [map(number!, { propertyNames: { type: 'string', enum: ['a', 'b'] } }), [{ a: 1 }], [{ c: 1 }]],
  [
    map(number!, { properties: { a: string, b: string }, required: ['a'] }),
    [{ a: '', c: 1 }],
    [{ a: 1 }, { a: '', c: true }],
  ],
  [map({}, { properties: { a: string } }), [{ b: null }], [{ a: 1 }]],
  [ref('Link'), [{ next: { next: null } }], [{ next: { next: 1 } }]],
  [ref('Json'), [{ a: [1, { b: [] }] }], [{ a: ['b'] }]],
  [ref('Tree'), [['a', ['b', ['c']]]], [['a', [1]]]],
  [ref('Bag'), [{ a: 1, inner: { b: 2 } }], [{ inner: 1 }]],
  [object({ a: ref('a.b'), b: ref('a-b') }), [{ a: '', b: 1 }], [{ a: 1, b: 1 }]],
];

it('writes types that take the values of their schemas, and no others', () => {
  const actions = CASES.map(([schema], n) => action(`0/case-${n}`, { ...object({ value: schema }), $defs }));
  const uses = CASES.flatMap(([, right, wrong], n) =>
    ['input', 'result'].flatMap((side) => {
      const use = (value: unknown) =>
        `take<Actions['0/case-${n}']['${side}']>(${JSON.stringify({ value })});`;
      return [...right.map(use), ...wrong.map((value) => `// @ts-expect-error\n${use(value)}`)];
    }),
  );
  const twins = ['a-b/c', 'a/b-c'].map((name) => action(name, object({})));
  const files = {
    'actions.ts': declarationsOf([...actions, ...twins]),
    'use.ts': [
      "import type { Actions } from './actions.js';",
      'declare function take<T>(value: T): void;',
      ...uses,
    ].join('\n'),
  };
  expect(compile(folder(files), { types: [] })).toBe('');
});

it('grows in step with 2,000 Actions, a long chain of references and deep maps', () => {
  const many = Array.from({ length: 2_000 }, (_, n) => action(`api/get-${n}`, object({ id: string })));
  const links = Array.from({ length: 5_000 }, (_, n) => [
    `L${n}`,
    object({ next: ref(`L${(n + 1) % 5_000}`) }),
  ]);
  const chain = action('api/chain', { ...object({ first: ref('L0') }), $defs: Object.fromEntries(links) });
  let deep: object = string!;
  for (let level = 0; level < 31; level++) deep = map(number!, { properties: { inner: deep } });
  const text = declarationsOf([...many, chain, action('api/deep', deep)]);
  expect(text.length).toBeLessThan(2_000_000);
  expect(compile(folder({ 'actions.d.ts': text }), { types: [] })).toBe('');
});

it.each([
  'other.json',
  'file:///other.json#/$defs/a',
  'http://127.0.0.1/a',
  '#/$defs/constructor',
  '12345678Link',
])('refuses a reference to %s', ($ref) => {
  const schema = { ...object({ a: { $ref } }), $defs };
  expect(() => declarationsOf([action('a/b', schema)])).toThrow(/is not in its \$defs/);
});

it("keeps a creator's names, values and descriptions from becoming code", () => {
  const pieces = [
    '*/',
    '/*',
    '*',
    '/',
    '//',
    '\n',
    '\r',
    '\u2028',
    '\u202e',
    '\ud800',
    '"',
    "'",
    '`',
    '${',
    '\\',
    '}',
    ';',
  ];
  const words = [
    'run()',
    '@ts-expect-error',
    '@deprecated',
    '/// <reference path="a" />',
    '__proto__',
    'new',
    '1',
    ' ',
  ];
  const text = fc.string({ unit: fc.constantFrom(...pieces, ...words), minLength: 1, maxLength: 6 });

  function outline(name: string, value: string, description: string) {
    const schema = {
      ...object({ [name]: { type: 'string', enum: [value], default: value, description }, other: ref(name) }),
      $defs: { [name]: { ...string, description } },
    };
    const code = declarationsOf([
      { ...action('a/b', schema, schema, `.${description}`), assistant: name, id: value },
    ]);
    const file = ts.createSourceFile('actions.ts', code, ts.ScriptTarget.Latest, true);
    const [kinds, texts, tags] = [[] as number[], new Set<string>(), new Set<string>()];
    (function visit(node: ts.Node) {
      const isText = ts.isIdentifier(node) || ts.isStringLiteral(node);
      if (isText) texts.add(node.text);
      kinds.push(isText ? ts.SyntaxKind.Identifier : node.kind);
      for (const tag of ts.getJSDocTags(node)) tags.add(tag.tagName.text);
      ts.forEachChild(node, visit);
    })(file);
    return { code, kinds, texts: [...texts], tags: [...tags] };
  }

  const harmless = outline('name', 'value', 'Words.');
  fc.assert(
    fc.property(text, text, text, (name, value, description) => {
      const { code, kinds, texts, tags } = outline(name, value, description);
      expect(kinds).toEqual(harmless.kinds);
      expect(texts).toEqual(expect.arrayContaining([name, value, `${name}/${value}`]));
      expect(tags).toEqual(['default']);
      expect(code).not.toMatch(/[\r\u2028\u202e\p{Cs}]|^[\s/*]*@ts-/mu);
    }),
    { seed: 1, numRuns: 300 },
  );
});
