// The SDK is copied into projects and packed alone, so its build holds what it takes from `contracts` and `catalog`.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';

const from = new URL(import.meta.resolve('@tokenward/contracts/channel'));
const to = new URL('../dist/contracts/', import.meta.url);
const parts = [...readFileSync(from, 'utf8').matchAll(/from '\.\/(.+)\.js'/g)].map(([, name]) => name);

for (const name of ['channel', ...parts]) {
  for (const file of [`${name}.js`, `${name}.d.ts`]) copyFileSync(new URL(file, from), new URL(file, to));
}

const routes = new URL('../dist/testing/routes.js', import.meta.url);
const { ROUTES } = await import(routes.href);
writeFileSync(routes, `export const ROUTES = ${JSON.stringify(ROUTES)};\n`);
