import { afterAll, describe, expect } from '@jest/globals';
import { loadCatalog } from '@tokenward/catalog';
import type { Contract, Diagnostic } from '@tokenward/contracts';
import { Sandbox } from '@tokenward/sandbox';
import { compile } from '../src/index.js';

const python = process.env.TOKENWARD_PYTHON ?? 'python3';
export const sandbox = new Sandbox({ python });
const catalog = loadCatalog();
const status = await sandbox.status('python');

afterAll(() => sandbox.close());

/** Skips where Python cannot be confined, except in CI. Jest hides skipped titles, so the reason is printed too. */
export function describeConfined(title: string, body: () => void): void {
  if (status.available || process.env.CI) return describe(title, body);
  const skipped = `${title} (skipped: ${status.reason})`;
  process.stderr.write(`${skipped}\n`);
  describe.skip(skipped, body);
}

export const MANIFEST = `[shimpz]
spec = 1
id = "notes"
version = "1.0.0"
name = "Notes"
summary = "Keeps notes."
description = "Keeps short notes for you."
creators = ["@tokenward"]
github = "https://github.com/example/notes"
genesis = "Use it for notes."

[network]
allowed_hosts = ["api.cloudflare.com"]
`;
export const INTEGRATION = '[integrations.cloudflare]\nscopes = ["zone.read"]\n';

type Sources = Record<string, string>;

export function build(sources: Sources, using = sandbox) {
  const files = Object.entries({ 'shimpz.toml': MANIFEST, ...sources });
  return compile(new Map(files.map(([path, text]) => [path, Buffer.from(text)])), {
    sandbox: using,
    catalog,
  });
}

export async function contractOf(sources: Sources): Promise<Contract> {
  const compiled = await build(sources);
  if (!compiled.ok) throw new Error(JSON.stringify(compiled.diagnostics, null, 2));
  return compiled.value.contract;
}

export async function diagnosticsOf(sources: Sources): Promise<Diagnostic[]> {
  const compiled = await build(sources);
  return compiled.ok ? [] : compiled.diagnostics;
}

/** Each line that must be blamed ends in `#!` or `//!` and its code. No other line may be. */
export async function expectMarked(sources: Sources): Promise<void> {
  const marked = Object.keys(sources)
    .sort()
    .flatMap((file) =>
      (sources[file] ?? '')
        .split('\n')
        .flatMap((text, index) =>
          [...text.matchAll(/(?:#|\/\/)! (\w+)/g)].map(([, code]) => `${file}:${index + 1} ${code}`),
        ),
    );
  expect(marked).not.toEqual([]);
  expect((await diagnosticsOf(sources)).map(({ file, line, code }) => `${file}:${line} ${code}`)).toEqual(
    marked,
  );
}

export const object = (properties: object, required = Object.keys(properties)) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});

export const FORMAT_2 = { 'shimpz.toml': MANIFEST.replace('spec = 1', 'spec = 2') };
