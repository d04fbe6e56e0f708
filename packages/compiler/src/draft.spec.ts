import { expect, test } from '@jest/globals';
import { type Contract, type Format, type Json, LIMITS } from '@tokenward/contracts';
import { validateValue } from '@tokenward/schemas';
import fc from 'fast-check';
import { tidy } from './diagnostics.js';
import { draftContract } from './draft.js';
import { PYTHON } from './python.js';
import { parseReport, type Report, type TypeNode } from './report.js';

const at = { file: 'actions/a.py', line: 1 };
const files = new Map([[at.file, new Uint8Array()]]);

function reportOf(types: TypeNode[]): Report {
  const declaration = { integrations: [], stored_inputs: [], human_requests: [], effect: 'mutating' };
  const definition = { declaration, parameters: [], result: { at, type: 0 } };
  return {
    actions: [{ at, description: 'Do it.', lines: {}, definition }],
    types,
    templates: [],
    findings: [],
  };
}

const draftOf = (types: TypeNode[], format: Format = 1) =>
  draftContract(reportOf(types), [{ id: 'a', file: at.file }], { format }, PYTHON.wording[format]);
const field = (name: string, type: number) => ({ name, type, optional: false });

test('drafts a bounded contract from any table of types', () => {
  const index = fc.nat(12);
  const name = fc.constantFrom('a', 'b', 'c', '__proto__', 'type', 'maxLength');
  const node = fc.oneof(
    fc.constantFrom<TypeNode>({ kind: 'string' }, { kind: 'file' }, { kind: 'choice', values: ['a'] }),
    index.map((items): TypeNode => ({ kind: 'array', items })),
    fc
      .tuple(index, name)
      .map(([type, bound]): TypeNode => ({ kind: 'alias', type, notes: [{ [bound]: 1 }] })),
    fc
      .array(fc.tuple(name, index))
      .map((all): TypeNode => ({ kind: 'object', fields: all.map((one) => field(...one)) })),
  );
  fc.assert(
    fc.property(fc.array(node, { maxLength: 12, size: 'max' }), (types) => {
      const contract = JSON.stringify(draftOf(types).contract);
      expect(contract.length).toBeLessThan(LIMITS.contractBytes);
      expect(contract).toContain('"output_schema":{"type":"object"');
      expect(contract).not.toContain('"type":1');
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('drafts a format 2 schema that takes exactly the values of its type', () => {
  const SIZE = 7;
  const index = fc.integer({ min: 1, max: SIZE });
  const indexes = fc.array(index, { minLength: 1, maxLength: 2 });
  const scalar = fc.constantFrom('a', 'b', 1, 1.5, true, false);
  const member = fc.record({ name: fc.constantFrom('a', 'b'), type: index, optional: fc.boolean() });
  const node = fc.oneof<fc.Arbitrary<TypeNode>[]>(
    fc.record({ kind: fc.constantFrom('string', 'integer', 'number', 'boolean', 'null', 'any') }),
    fc.record({ kind: fc.constant('choice'), values: fc.array(scalar, { minLength: 1, maxLength: 3 }) }),
    fc.record({
      kind: fc.constant('alias'),
      type: index,
      notes: fc.constant(['Words.']),
      name: fc.constant('Same'),
    }),
    fc.record({ kind: fc.constant('array'), items: index }),
    fc.record({ kind: fc.constant('map'), values: index }),
    fc.record({ kind: fc.constant('tuple'), items: indexes }),
    fc.record({ kind: fc.constant('union'), options: indexes }),
    fc.record({
      kind: fc.constant('object'),
      fields: fc.uniqueArray(member, { selector: ({ name }) => name }),
    }),
  );
  const { value } = fc.letrec<{ value: Json }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      scalar,
      fc.constant(null),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom('a', 'b'), tie('value'), { noNullPrototype: true }),
    ),
  }));

  function fits(types: TypeNode[], index: number, value: Json | undefined): boolean {
    const type = types[index]!;
    const items = Array.isArray(value) ? value : undefined;
    const members = value && typeof value === 'object' && !Array.isArray(value) ? value : undefined;
    switch (type.kind) {
      case 'any':
        return value !== undefined;
      case 'null':
        return value === null;
      case 'integer':
        return Number.isInteger(value);
      case 'choice':
        return type.values.some((one) => one === value);
      case 'alias':
        return fits(types, type.type, value);
      case 'union':
        return type.options.some((option) => fits(types, option, value));
      case 'array':
        return !!items?.every((item) => fits(types, type.items, item));
      case 'tuple':
        return (
          items?.length === type.items.length && type.items.every((one, n) => fits(types, one, items[n]))
        );
      case 'map':
        return !!members && Object.values(members).every((one) => fits(types, type.values, one));
      case 'object':
        return (
          !!members &&
          Object.keys(members).every((key) => type.fields.some(({ name }) => name === key)) &&
          type.fields.every(({ name, type, optional }) =>
            name in members ? fits(types, type, members[name]) : optional,
          )
        );
      default:
        return typeof value === type.kind;
    }
  }

  const seen = { taken: 0, refused: 0, recursive: 0 };
  const tables = fc.array(node, { minLength: SIZE, maxLength: SIZE });
  fc.assert(
    fc.property(tables, fc.array(value, { minLength: 12, maxLength: 12 }), (table, values) => {
      const types: TypeNode[] = [{ kind: 'object', fields: [field('it', 1)] }, ...table];
      const { contract, diagnostics } = draftOf(types, 2);
      expect(diagnostics.filter(({ code }) => code !== 'recursive_type')).toEqual([]);
      if (diagnostics.length > 0) return;
      const schema = (contract as Contract).actions[0]!.output_schema;
      if (schema.$defs) seen.recursive++;
      for (const it of values) {
        const isTaken = validateValue(schema, { it }, 'result').ok;
        expect(isTaken).toBe(fits(types, 1, it));
        seen[isTaken ? 'taken' : 'refused']++;
      }
    }),
    { seed: 1, numRuns: 600 },
  );
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(50);
});

test('refuses a type that doubles at every level, and format 2 types in format 1', () => {
  const levels = Array.from({ length: 25 }, (_, n): TypeNode => ({
    kind: 'object',
    fields: ['a', 'b'].map((name) => ({ ...field(name, n + 1), at })),
  }));
  const codesOf = (format: Format, types: TypeNode[]) =>
    draftOf(types, format).diagnostics.map(({ code }) => code);
  expect(codesOf(2, [...levels, { kind: 'null' }])).toEqual(['type_too_large']);
  const nullable: TypeNode[] = [{ kind: 'object', fields: [field('a', 1)] }, { kind: 'null' }];
  expect([codesOf(1, nullable), codesOf(2, nullable)]).toEqual([['unsupported_type'], []]);
});

test.each([
  [100, []],
  [100_000, ['contract_too_large']],
])('counts a shared description of %i characters at each use', (length, codes) => {
  const { diagnostics } = draftOf([
    { kind: 'object', fields: Array.from({ length: 100 }, (_, n) => field(`f${n}`, 1)) },
    { kind: 'alias', type: 2, notes: ['x'.repeat(length)] },
    { kind: 'string' },
  ]);
  expect(diagnostics.map(({ code }) => code)).toEqual(codes);
});

test('refuses a report that names a file outside the project', () => {
  expect(parseReport(reportOf([{ kind: 'string', at }]), files).ok).toBe(true);
  expect(parseReport(reportOf([{ kind: 'string', at: { file: '../a.py', line: 1 } }]), files).ok).toBe(false);
});

test("keeps control characters in an Assistant's words from the terminal", () => {
  expect(tidy([{ ...at, code: 'import_failed', message: 'a\u001b[2J\nb' }], 1)[0]!.message).toBe('a [2J b');
});
