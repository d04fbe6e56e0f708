import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const SCRIPT = `
  import { createRequire } from 'node:module';
  import { preload } from ${JSON.stringify(new URL('../../dist/typescript/code-cache.js', import.meta.url).href)};
  const [, file] = process.argv;
  const save = preload(file);
  process.stdout.write(createRequire(file)(file).word());
  save();`;

let folder: string;
beforeEach(() => void (folder = realpathSync(mkdtempSync(join(tmpdir(), 'code-cache-')))));
afterEach(() => rmSync(folder, { recursive: true }));

const write = (word: string) =>
  writeFileSync(join(folder, 'a.cjs'), `process.stdout.write('loaded '); exports.word = () => '${word}';`);
const run = () =>
  String(execFileSync(process.execPath, ['--input-type=module', '-e', SCRIPT, join(folder, 'a.cjs')]));

test('keeps a good cache, replaces a damaged one, and never runs that of an older source', () => {
  write('one');
  expect(run()).toBe('loaded one');
  const cache = join(folder, '.cache', readdirSync(join(folder, '.cache'))[0]!);
  const { ino, size } = statSync(cache);
  expect([run(), statSync(cache).ino]).toEqual(['loaded one', ino]);

  writeFileSync(cache, 'damaged');
  expect([run(), statSync(cache).size]).toEqual(['loaded one', size]);

  write('two');
  expect(run()).toBe('loaded two');
});

test('goes without where it cannot write', () => {
  write('one');
  writeFileSync(join(folder, '.cache'), '');
  expect(run()).toBe('loaded one');
});
