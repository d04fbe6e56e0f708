// One process serves attempt after attempt from the same instance, so these guard what a reset relies on.
import { expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resultOf, run, typescriptAction, useSandbox } from '../../test/harness.js';

const sandbox = useSandbox();
const LOOK = 'return { seen: ["mark" in JSON, "mark" in globalThis], constants: [null, true, false] };';

test.each([
  ['returns', 'return {};'],
  ['throws', 'throw new Error("No.");'],
  ['grows the memory', 'JSON.big = new Uint8Array(16 * 2 ** 20).fill(1); return {};'],
  ['overflows the stack', 'const down = (): number => down() + 1; return { n: down() };'],
  ['is stopped in a loop', 'for (;;);'],
  ['leaves work pending', 'void ctx.fetch("GET", "a").then(() => (JSON.mark = 2)); return {};'],
])('an attempt that %s leaves nothing for another Assistant', async (_, body) => {
  const first = await sandbox.load(
    typescriptAction(`JSON.mark = globalThis.mark = 1; ${body}`),
    'typescript',
  );
  const second = await sandbox.load(typescriptAction(LOOK), 'typescript');
  await run(first, { ownTimeMs: 300 });
  expect(resultOf(await run(second))).toEqual({ seen: [false, false], constants: [null, true, false] });
});

test('the engine has one mutable global, the stack pointer, so that the rest of its state is its memory', () => {
  const binary = readFileSync(createRequire(import.meta.url).resolve('quickjs-wasi/quickjs.wasm'));
  const [GLOBAL_SECTION, I32, I32_CONST, END] = [6, 0x7f, 0x41, 0x0b];
  let at = 8;
  const read = (): number => {
    const byte = binary[at++]!;
    return byte < 0x80 ? byte : byte - 0x80 + 0x80 * read();
  };
  for (let section = read(), size = read(); section !== GLOBAL_SECTION; section = read(), size = read())
    at += size;

  const globals = Array.from({ length: read() }, () => {
    const [type, mutable, instruction, , end] = [read(), read(), read(), read(), read()];
    expect([type, instruction, end]).toEqual([I32, I32_CONST, END]);
    return mutable;
  });
  expect(globals.filter(Boolean)).toHaveLength(1);
});

test('an import is kept for later attempts only if it drew nothing that they must not share', async () => {
  const load = (top: string) =>
    sandbox.load(typescriptAction('return { value: state.value++ };', { top }), 'typescript');
  const [fixed, drawn] = [
    await load('const state = { value: 1 };'),
    await load('const state = { value: Math.random() };'),
  ];
  const values = { fixed: new Set(), drawn: new Set() };
  for (let n = 0; n < 6; n++) {
    values.fixed.add(resultOf(await run(fixed)).value);
    values.drawn.add(resultOf(await run(drawn)).value);
  }
  expect([values.fixed.size, values.drawn.size]).toEqual([1, 6]);
});
