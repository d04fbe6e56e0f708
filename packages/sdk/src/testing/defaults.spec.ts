import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { action } from '../index.js';
import { runAction, Upload } from '../testing.js';

const home = process.cwd();
const scratch = mkdtempSync(join(tmpdir(), 'tokenward-defaults-'));

afterAll(() => {
  process.chdir(home);
  rmSync(scratch, { recursive: true });
});

function enterProject(name: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries({ 'shimpz.toml': 'spec = 2', ...files })) {
    mkdirSync(dirname(join(scratch, name, path)), { recursive: true });
    writeFileSync(join(scratch, name, path), text);
  }
  process.chdir(join(scratch, name));
}

const source = (description: string, input: string) => `import { action, type File } from '@tokenward/sdk';
import { z } from 'zod';
import type { Page, Tree } from '../lib/types.js';
const made = action({ description: '${description}' }, async (input: ${input}) => ({}));
export { made as run };`;

const TYPES = `export interface Page {
  /** How many. @default 30 @maximum 100 */
  size?: number;
  /**
   * @default ['a@b']
   */
  labels?: string[] | null;
  /** @defaultValue Level.High */
  level?: Level;
  /** @default Europe/Paris */
  zone?: string;
  days?: Days;
}
enum Level { Low = 1, High }
/** @default 7 */
type Days = number;
export interface Tree { /** @default {} */ child?: Tree }`;

async function given(description: string, input: object, spec?: 1): Promise<unknown> {
  let seen: unknown;
  await runAction(
    action({ description }, async (value: object) => ((seen = value), {})),
    input,
    { spec },
  );
  return seen;
}

it('applies each @default as Team does', async () => {
  enterProject('natural', {
    'lib/types.ts': TYPES,
    'actions/list.ts': source('List.', 'Page & { pages?: Record<string, Page[]>; file?: File }'),
    'actions/pick.ts': source(
      'Pick.',
      `{ one: { kind: 'a'; /** @default 1 */ n?: number } | { kind: 'b'; /** @default "x" */ s?: string } | null }`,
    ),
    'actions/tree.ts': source('Tree.', 'Tree'),
    'actions/zod.ts': `${source('Zod.', 'z.infer<typeof Input>')}
const Input = z.object({ /** @default 2 */ tries: z.number().optional() });`,
    'actions/twin.ts': source('Twin.', 'Page'),
    'actions/twin-too.ts': source('Twin.', 'Tree'),
  });
  symlinkSync(join(home, 'node_modules'), 'node_modules');
  const usual = { size: 30, labels: ['a@b'], level: 2, zone: 'Europe/Paris', days: 7 };

  expect(await given('List.', { size: undefined })).toEqual(usual);
  expect(
    await given('List.', { size: 0, labels: null, pages: { a: [{}] }, file: new Upload('a.txt', 'a') }),
  ).toMatchObject({
    size: 0,
    labels: null,
    pages: { a: [usual] },
    file: { name: 'a.txt' },
  });
  expect(await given('Pick.', { one: { kind: 'b' } })).toEqual({ one: { kind: 'b', s: 'x' } });
  expect(await given('Pick.', { one: null })).toEqual({ one: null });
  expect(await given('Tree.', {})).toEqual({ child: {} });
  expect(await given('Zod.', {})).toEqual({ tries: 2 });
  expect(await given('List.', {}, 1)).toEqual({});
  await expect(given('Twin.', {})).rejects.toThrow('two have "Twin."');
});

it('needs TypeScript only for a project with a @default', async () => {
  enterProject('plain', { 'actions/list.ts': source('List.', '{ size?: number }') });
  expect(await given('List.', {})).toEqual({});
  enterProject('bare', { 'lib/types.ts': TYPES });
  await expect(given('List.', {})).rejects.toThrow('npm install --save-dev typescript@6');
});
