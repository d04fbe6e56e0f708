import { expect, test } from '@jest/globals';
import { LIMITS } from '@tokenward/contracts';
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

const draftOf = (types: TypeNode[]) =>
  draftContract(reportOf(types), [{ id: 'a', file: at.file }], { format: 1 }, PYTHON.wording[1]);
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
