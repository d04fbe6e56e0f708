import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';

const DIST = new URL('../dist/', import.meta.url);

it("imports only its own files and Node's once it is built, in code and in types", () => {
  const files = readdirSync(DIST, { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.(js|ts)$/.test(path))
    .map((path) => new URL(path, DIST).href);
  const imported = files.flatMap((file) =>
    [...readFileSync(new URL(file), 'utf8').matchAll(/(?:from |import\()['"]([^'"]+)['"]/g)].map(
      ([, name]) => (name!.startsWith('.') ? new URL(name!, file).href : name!),
    ),
  );
  expect(imported).toContain(new URL('contracts/frames.js', DIST).href);
  expect(imported.filter((name) => !name.startsWith('node:') && !files.includes(name))).toEqual([]);
});
