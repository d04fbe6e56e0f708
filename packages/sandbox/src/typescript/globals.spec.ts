import { expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import fc from 'fast-check';
import { likeNode as compared, resultOf, runTypeScript, useSandbox } from '../../test/harness.js';

const sandbox = useSandbox();
const likeNode = (body: string) => compared(sandbox, body);

function declaredIn(name: string): string[] {
  const file = createRequire(import.meta.url).resolve('@tokenward/sdk/package.json');
  const text = readFileSync(file.replace('package.json', name), 'utf8');
  return [...new Set(text.match(/(?<=^declare (class|const|function) )\w+/gm))];
}

test.each([1, 2] as const)(
  'offers the globals that the SDK declares for format %i, and no way out',
  async (format) => {
    const [both, second] = [declaredIn('globals.d.ts'), declaredIn('globals-2.d.ts')];
    const absent = ['WebAssembly', 'WebSocket', 'require', 'std', 'os', 'host', 'tokenwardEntries'];
    const names = JSON.stringify([...both, ...second, ...absent]);
    const outcome = await runTypeScript(
      sandbox,
      `return { found: ${names}.filter((name) => name in globalThis) };`,
      {
        invocation: { format },
      },
    );
    const inEngine = ['DOMException', 'performance'];
    expect([both, second]).toEqual([expect.arrayContaining(['URL']), expect.arrayContaining(['fetch'])]);
    expect(resultOf(outcome).found).toEqual([...both, ...(format === 2 ? second : inEngine)]);
  },
);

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

test('formats and compares by locale and time zone as Node does', async () => {
  const check = await likeNode(`
    const [date, { locale, timeZone, n }] = [new Date(input.at), input];
    const format = Intl.DateTimeFormat(locale, { timeZone, dateStyle: 'full', timeStyle: 'long' });
    const words = ['z', 'ä', 'a10', 'a9', 'Z', 'ı'];
    return { dates: [date.toLocaleString(locale, { timeZone }), date.toLocaleDateString(locale, { timeZone, month: 'long' }),
        date.toLocaleTimeString([locale], { timeZone }), [date].map(format.format), format.formatToParts(date), format.resolvedOptions()],
      numbers: [n.toLocaleString(locale), (10n ** 20n).toLocaleString(locale), [n, -0, NaN].toLocaleString(locale),
        new Intl.NumberFormat(new Intl.Locale(locale), { style: 'currency', currency: 'EUR' }).format(n)],
      sorted: [words.toSorted((a, b) => a.localeCompare(b, locale)), words.toSorted(new Intl.Collator(locale, { numeric: true }).compare)],
      words: ['Iİ'.toLocaleLowerCase(locale), new Intl.PluralRules(locale).select(n), new Intl.ListFormat(locale).format(new Set(words)),
        new Intl.RelativeTimeFormat(locale).format(-2, 'day'), new Intl.DisplayNames(locale, { type: 'region' }).of('BR'),
        Array.from(new Intl.Segmenter(locale).segment('e\\u0301👩‍👩‍👧'), ({ segment }) => segment), String(new Intl.Locale(locale).maximize())] };`);
  const input = fc.record({
    locale: fc.constantFrom('en-US', 'de', 'sv', 'tr', 'ar-EG', 'ja', 'en-IN'),
    timeZone: fc.constantFrom('UTC', 'Asia/Kathmandu', 'America/New_York', 'Australia/Lord_Howe'),
    at: fc.integer({ min: -1e12, max: 4e12 }),
    n: fc.double({ min: -1e9, max: 1e9, noNaN: true }).map((n) => n + 0),
  });
  await fc.assert(fc.asyncProperty(input, check), { seed: 1, numRuns: 20 });
});

test("takes the attempt's own time, UTC and en-US where a call names none", async () => {
  const body = `return { said: [new Intl.DateTimeFormat().format(), new Date().toLocaleTimeString('xx'), Intl.DateTimeFormat().resolvedOptions().timeZone] };`;
  const { said } = resultOf(
    await runTypeScript(sandbox, body, { invocation: { format: 2, repeatable: { seed: 'aa', now: 0 } } }),
  );
  expect(said).toEqual(['1/1/1970', expect.stringMatching(/^12:00:00\sAM$/), 'UTC']);
});

test.each([
  ['new Date().toLocaleString("en", { timeZone: "Mars/Base" })', /^RangeError: Invalid time zone/],
  ['"a".localeCompare("b".repeat(2 ** 18))', /^RangeError: the text is too long/],
  [
    'for (let n = 0; n <= 1000; n++) new Intl.Collator("en", { n })',
    /^RangeError: an attempt uses at most 1000/,
  ],
  ['await crypto.subtle.digest("MD4", new Uint8Array())', /^NotSupportedError: .* not MD4/],
  ['await crypto.subtle.generateKey()', /^NotSupportedError/],
  ['new Request("https://a.example", { integrity: "sha256-a" })', /^TypeError: .*integrity/],
  ['require("url").format(new URL("https://a.example"), { auth: false })', /^TypeError: .*no options/],
])('throws, and gives no wrong answer, for %s', async (body, message) => {
  expect(await runTypeScript(sandbox, `${body}; return {};`, { invocation: { format: 2 } })).toMatchObject({
    error: { message: expect.stringMatching(message) },
  });
});

test('follows a locale in format 1 too', async () => {
  const body = `return { said: [(1234.5).toLocaleString('de'), 'a'.localeCompare('B')] };`;
  expect(resultOf(await runTypeScript(sandbox, body)).said).toEqual(['1.234,5', -1]);
});

test('reads and writes queries as node:querystring and node:url do', async () => {
  const check = await likeNode(`
    const [querystring, url] = [require('querystring'), require('url')];
    const query = { [input.a]: input.b, none: [], id: 2n ** 64n, list: [1, null, NaN, true], nested: { a: 1 } };
    return { written: [querystring.stringify(query), querystring.stringify(query, ';', ':'), url.format({ pathname: '/x', query })],
      read: [querystring.parse(input.a), url.parse('/x?a[b]=1&' + input.b, true).query] };`);
  const word = fc.string({ unit: fc.constantFrom(...'ab&=+ []', '%41', '%C3%A9', '%z') });
  await fc.assert(fc.asyncProperty(fc.record({ a: word, b: word }), check), { seed: 1, numRuns: 60 });
});

test('answers as Node does at the edges', async () => {
  const expressions = [
    `require('util').format('%i %f %c%o %s %d%% %j', 1.5, '2.5', 'red', 'a', { a: 1 }, 2n, [1], 'rest')`,
    `['999.1.1.1', '01.1.1.1', '1.1.1.1', '1.1.1.1.', '::1', '::1]/[', 'fe80::1%eth0', ''].map(require('net').isIP)`,
    `require('crypto').timingSafeEqual(Buffer.alloc(1), Buffer.alloc(2))`,
    `Array.from(require('crypto').randomFillSync(new BigUint64Array(4), 1, 2), Boolean)`,
    `require('timers/promises').setTimeout(1, 1, { signal: AbortSignal.abort('why') })`,
    `(async (response) => { for await (const _ of response.body); return response.text(); })(new Response('a'))`,
    `Response.json(undefined).status`,
    `[...new Headers(['ab'])]`,
    `new Intl.NumberFormat('en', Object.create({ style: 'percent' })).format({ valueOf: () => 5 })`,
    `new Intl.NumberFormat('en', { maximumFractionDigits: NaN }).format(5.5)`,
    `new Intl.Collator('en').compare(['b'], { toString: () => 'c' })`,
    `[...new Intl.Segmenter('en').segment('ab')].map(({ input }) => input)`,
    `new Intl.Locale('en-u-kn').numeric`,
  ];
  const check = await likeNode(`
    const attempts = [${expressions.map((each) => `async () => ${each}`)}];
    return { answers: await Promise.all(attempts.map((attempt) => attempt().catch((error) => error.name))) };`);
  await check();
});
