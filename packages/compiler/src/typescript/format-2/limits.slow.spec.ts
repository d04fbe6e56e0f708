import { expect, test } from '@jest/globals';
import { contractOf, diagnosticsOf, FORMAT_2 } from '../../../test/harness.js';

function assistant(count: number, types: string): Record<string, string> {
  const source = `import { action } from '@tokenward/sdk';
import type { Input } from '../lib/types.js';
export const run = action({ description: 'Do it.' }, async (_: Input) => ({}));`;
  const actions = Array.from({ length: count }, (_, n) => [`actions/a${n}.ts`, source]);
  return { ...FORMAT_2, 'lib/types.ts': types, ...Object.fromEntries(actions) };
}

const codesOf = async (sources: Record<string, string>) =>
  (await diagnosticsOf(sources)).map(({ code }) => code);

test('takes 2,000 Actions', async () => {
  const { actions } = await contractOf(assistant(2000, 'export interface Input { a?: string[] }'));
  expect(actions).toHaveLength(2000);
});

test('refuses a type that branches without end, before the time runs out', async () => {
  const types = 'interface Grow<T> { a: Grow<[T]>; b: Grow<{ x: T }> }\nexport type Input = Grow<1>;';
  expect(await codesOf(assistant(1, types))).toContain('type_too_large');
});

test('stops expanding once many large types have filled the contract', async () => {
  const levels = Array.from({ length: 11 }, (_, n) => `type T${n + 1} = { a: T${n}; b: T${n} };`);
  const types = `type T0 = { a: string };\n${levels.join('\n')}\nexport type Input = T11;`;
  expect(await codesOf(assistant(200, types))).toContain('contract_too_large');
});
