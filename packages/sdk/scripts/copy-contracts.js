// The SDK is copied into projects and packed alone, so its build holds a copy of what it takes from `contracts`.
import { copyFileSync, readFileSync } from 'node:fs';

const from = new URL(import.meta.resolve('@tokenward/contracts/channel'));
const to = new URL('../dist/contracts/', import.meta.url);
const parts = [...readFileSync(from, 'utf8').matchAll(/from '\.\/(.+)\.js'/g)].map(([, name]) => name);

for (const name of ['channel', ...parts]) {
  for (const file of [`${name}.js`, `${name}.d.ts`]) copyFileSync(new URL(file, from), new URL(file, to));
}
