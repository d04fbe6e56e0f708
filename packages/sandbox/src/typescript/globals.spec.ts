import { expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import fc from 'fast-check';
import { resultOf, run, runTypeScript, typescriptAction, useSandbox } from '../../test/harness.js';

const sandbox = useSandbox();

/** Runs plain JavaScript in the sandbox and in Node, which is the reference. */
async function likeNode(body: string) {
  const program = await sandbox.load(typescriptAction(body), 'typescript');
  const inNode = new Function('input', `return (async () => { ${body} })()`) as (
    input: object,
  ) => Promise<object>;
  return async (input = {}) => {
    expect(JSON.stringify(resultOf(await run(program, { invocation: { input } })))).toBe(
      JSON.stringify(await inNode(input)),
    );
  };
}

test('offers every global that the SDK declares, and no way out', async () => {
  const file = createRequire(import.meta.url)
    .resolve('@tokenward/sdk/package.json')
    .replace('package.json', 'globals.d.ts');
  const declared = readFileSync(file, 'utf8').match(/(?<=^declare \w+ )\w+/gm)!;
  const absent = ['process', 'Buffer', 'fetch', 'WebAssembly', 'Intl', 'std', 'os', 'host', 'entries'];
  const body = `return { found: ${JSON.stringify([...declared, ...absent])}.filter((name) => name in globalThis) };`;
  expect(declared).toContain('URL');
  expect(resultOf(await runTypeScript(sandbox, body))).toEqual({ found: declared });
});

test('builds URLs and queries as Node does', async () => {
  const check = await likeNode(`
    const url = new URL('../b?x=1&y=2&x=3#f', 'https://Bücher.example:443/a/c');
    const params = url.searchParams;
    params.set('x', input.a); params.append(input.b, input.a); params.delete('y'); params.sort();
    url.pathname = input.b;
    const first = String(url);
    url.search = 'q=a+b&q=%zz';
    const made = [new URLSearchParams({ [input.a]: input.b }), new URLSearchParams([['n', 1]]), new URLSearchParams('?a=b')];
    return { first, url: JSON.stringify(url), origin: url.origin, q: params.getAll('q'), none: params.get('x'), keys: [...params.keys()],
      made: made.map(String), size: params.size, has: params.has('q', 'a b'), bad: URL.canParse('no scheme') };`);
  const word = fc.string({
    unit: fc.oneof(fc.constantFrom(...' &=+%?#/.'), fc.string({ unit: 'grapheme', maxLength: 1 })),
  });
  await fc.assert(fc.asyncProperty(fc.record({ a: word, b: word }), check), { seed: 1, numRuns: 50 });
});

test('encodes, hashes and clones as Node does', async () => {
  const check = await likeNode(`
    const bytes = new TextEncoder().encode('é😀');
    const key = await crypto.subtle.importKey('raw', bytes, { name: 'HMAC', hash: 'SHA-256' }, false, ['sign', 'verify']);
    const mac = await crypto.subtle.sign('HMAC', key, bytes);
    const digests = await Promise.all(['SHA-1', 'SHA-256', 'SHA-384', 'SHA-512'].map((name) => crypto.subtle.digest(name, bytes)));
    return { text: new TextDecoder().decode(bytes), wide: new TextDecoder('utf-16le').decode(bytes), base64: btoa(atob('w6k=')),
      sums: [mac, ...digests].map((sum) => [...new Uint8Array(sum)]), verified: await crypto.subtle.verify('HMAC', key, mac, bytes),
      clone: [...structuredClone(new Map([[1, { at: [0] }]]))] };`);
  await check();
});

test('gives each attempt its own random values, and the time in UTC', async () => {
  const body = `
    const draws = Array.from({ length: 2000 }, Math.random);
    return { id: crypto.randomUUID(), draws: new Set(draws.filter((n) => n >= 0 && n < 1)).size, hour: new Date(0).getHours() };`;
  const [first, second] = [
    resultOf(await runTypeScript(sandbox, body)),
    resultOf(await runTypeScript(sandbox, body)),
  ];
  expect(first).toMatchObject({ draws: 2000, hour: 0 });
  expect(second.id).not.toBe(first.id);
});
