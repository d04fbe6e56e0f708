import { describe, expect, test } from '@jest/globals';
import type { FetchFrame, FetchReply, HeaderPairs } from '@tokenward/contracts';
import fc from 'fast-check';
import { failure, likeNode, reply, resultOf, runTypeScript, useSandbox } from '../../test/harness.js';

const sandbox = useSandbox();
const A = 'https://a.example';

/** Runs the body, and answers its calls with these in turn. */
async function calling(body: string, replies: FetchReply[] = [], top = '') {
  const calls: (Omit<FetchFrame, 'type'> & { bytes: Buffer })[] = [];
  async function onFetch({ type, ...frame }: FetchFrame) {
    const at = calls.push({ ...frame, bytes: Buffer.from(frame.body ?? '', 'base64') }) - 1;
    return replies[at] ?? reply('done');
  }
  return { calls, outcome: await runTypeScript(sandbox, body, { top, invocation: { format: 2 }, onFetch }) };
}

const redirect = (status: number, to: string) => ({
  status,
  headers: [['Location', to]] as HeaderPairs,
  body: '',
});
const word = fc.string({
  unit: fc.oneof(fc.constantFrom(...' \t\r\n";,=é\0'), fc.constantFrom(...'aB-'), fc.constant('😀')),
});

describe('as in Node', () => {
  test('headers', async () => {
    const check = await likeNode(
      sandbox,
      `
      const headers = new Headers({ B: '1', 'Set-Cookie': 'a' });
      const refused = input.steps.map(([method, name, value]) => { try { headers[method](name, value); return false; } catch (error) { return error.name; } });
      return { refused, all: [...headers], copy: [...new Headers(headers).keys()], b: headers.get('b'), cookies: headers.getSetCookie() };`,
    );
    const name = fc.oneof(fc.constantFrom('b', 'B', 'set-cookie', 'Cookie'), word);
    const steps = fc.array(fc.tuple(fc.constantFrom('append', 'set', 'delete'), name, word));
    await fc.assert(fc.asyncProperty(fc.record({ steps }), check), { seed: 1, numRuns: 60 });
  });

  test('requests, responses, blobs and streams', async () => {
    const check = await likeNode(
      sandbox,
      `
      const thrown = async (act) => { try { await act(); return 'nothing'; } catch (error) { return error.name; } };
      const bodies = ['é', new URLSearchParams({ a: 'b c' }), new Uint8Array([0, 65, 66]).subarray(1), new Blob(['a', new Blob(['b'])], { type: 'A/b' }), new Blob(['s']).stream()];
      const sent = await Promise.all(bodies.map(async (body) => {
        const first = new Request('${A}/x', { method: 'post', body, duplex: 'half' });
        const [copy, next] = [first.clone(), new Request(first, { redirect: 'manual' })];
        return [next.method, next.url, next.redirect, [...next.headers], await copy.text(), await next.text(), first.bodyUsed, await thrown(() => first.text())];
      }));
      const response = Response.json({ a: 1 }, { status: 404 });
      const chunks = [];
      for await (const chunk of response.clone().body) chunks.push(...chunk);
      const file = new File(['abcd'], 'a.txt', { type: 'text/plain' });
      return { sent, chunks, response: [response.ok, [...response.headers], await response.json(), response.bodyUsed, new Response().body],
        bom: await new Response(new Uint8Array([0xef, 0xbb, 0xbf, 0x31, 0xff])).text(), file: [file.name, file.size, await file.slice(1, -1).text(), String(file)],
        thrown: await Promise.all([() => new Request('/x'), () => new Request('${A}', { body: 'a' }), () => new Response('', { status: 204 }), () => new Response('{').json()].map(thrown)) };`,
    );
    await check();
  });

  test('aborts', async () => {
    const check = await likeNode(
      sandbox,
      `
      const [controller, heard] = [new AbortController(), []];
      const either = AbortSignal.any([controller.signal, new AbortController().signal]);
      const gone = () => heard.push('removed');
      either.addEventListener('abort', gone); either.removeEventListener('abort', gone);
      either.addEventListener('abort', (event) => heard.push(event.type));
      controller.abort('why'); controller.abort('again');
      const late = AbortSignal.timeout(1);
      await new Promise((resolve) => setTimeout(resolve, 10));
      return { heard, reasons: [either.reason, late.reason.name, AbortSignal.abort().reason.name] };`,
    );
    await check();
  });

  test('Buffer', async () => {
    const check = await likeNode(
      sandbox,
      `
      const buffer = Buffer.concat([Buffer.from(input.text), Buffer.from(input.bytes)]);
      return { out: ['utf8', 'base64', 'base64url', 'hex', 'latin1'].map((encoding) => {
        const text = buffer.toString(encoding, 1);
        return [text, [...Buffer.from(text, encoding)], Buffer.isEncoding(encoding)];
      }) };`,
    );
    const bytes = fc.array(fc.nat(255));
    await fc.assert(fc.asyncProperty(fc.record({ text: word, bytes }), check), { seed: 1, numRuns: 40 });
  });
});

test("sends a form that Node's own parser reads back, whatever its names hold", async () => {
  const { calls } = await calling(`
    const form = new FormData();
    form.append('a"\\r\\nb', 'é'); form.append('gone', '1'); form.set('gone', '2');
    form.append('file', new Blob([new Uint8Array([0, 255])], { type: 'a/b' }), 'x"\\r\\nContent-Type: c/d');
    await fetch(new URL('${A}/x#part'), { method: 'POST', body: form }); return {};`);
  const form = await new Response(calls[0]!.bytes, { headers: calls[0]!.headers }).formData();
  const file = form.get('file') as File;
  expect([calls[0]!.url, ...[...form].slice(0, 2)]).toEqual([`${A}/x`, ['a"\r\nb', 'é'], ['gone', '2']]);
  expect([file.type, [...new Uint8Array(await file.arrayBuffer())]]).toEqual(['a/b', [0, 255]]);
});

test('follows each redirect as a new call, without the body after a 303 or a credential for another origin', async () => {
  const { calls, outcome } = await calling(
    `const response = await fetch('${A}/1', { method: 'PUT', body: 'b', headers: { Authorization: 'mine' } });
     return { got: [response.url, response.redirected, response.statusText, await response.text()] };`,
    [redirect(307, '/2'), redirect(303, 'https://b.example/3')],
  );
  expect(
    calls.map(({ method, url, headers, bytes }) => [method, url, headers.length, String(bytes)]),
  ).toEqual([
    ['PUT', `${A}/1`, 2, 'b'],
    ['PUT', `${A}/2`, 2, 'b'],
    ['GET', 'https://b.example/3', 0, ''],
  ]);
  expect(resultOf(outcome).got).toEqual(['https://b.example/3', true, 'OK', 'done']);
});

test.each([
  [
    `await fetch('${A}')`,
    [{ error: 'refused', reason: 'no such host' }],
    /^TypeError: fetch failed: refused: no such host$/,
    1,
  ],
  [`await fetch('${A}')`, Array(21).fill(redirect(302, '/')), /too many redirects/, 21],
  [`await fetch('${A}', { redirect: 'error' })`, [redirect(302, '/')], /is a redirect/, 1],
  [`throw (await fetch('${A}', { redirect: 'manual' })).status`, [redirect(302, '/')], /302/, 1],
  [`await fetch('${A}')`, [redirect(302, 'file:///etc/hostname')], /only https/, 1],
  [`await fetch('data:,a')`, [], /only https/, 0],
  [`await fetch('${A}', { method: 'POST', body: { a: 1 } })`, [], /JSON\.stringify/, 0],
  [`await fetch('${A}', { signal: AbortSignal.abort() })`, [], /^AbortError/, 0],
  [
    `const it = new AbortController(); const call = fetch('${A}', it); it.abort(new Error('Stop.')); await call`,
    [],
    /Stop/,
    1,
  ],
] as [string, FetchReply[], RegExp, number][])('explains %s', async (body, replies, message, count) => {
  const { calls, outcome } = await calling(`${body}; return {};`, replies);
  expect(outcome).toMatchObject(failure('action_failed', expect.stringMatching(message)));
  expect(calls).toHaveLength(count);
});

test('makes no call at import', async () => {
  const { calls, outcome } = await calling('return {};', [], `await fetch('${A}');`);
  expect([calls, outcome]).toMatchObject([
    [],
    failure('action_failed', expect.stringMatching(/not at import/)),
  ]);
});

test("makes node:https's request one call, and gives a Date and a URL as text", async () => {
  const { calls, outcome } = await calling(
    `const response = await new Promise((resolve) => {
       const request = https.request({ host: 'a.example', path: '/x?y', method: 'post', headers: { 'X-A': ['1', 2] } }, resolve);
       request.write('a'); request.end(Buffer.from('b'));
     });
     let text = ''; for await (const chunk of response) text += chunk;
     await ctx.fetch('GET', new URL('${A}/own'));
     for (let n = 0; n < 1000; n++) await new Promise(setImmediate);
     return { got: [response.statusCode, response.headers, text, new Date(0), new URL('${A}')] };`,
    [],
    "import https from 'node:https';",
  );
  expect(calls).toMatchObject([
    { method: 'POST', url: `${A}/x?y`, headers: [['x-a', '1, 2']], body: btoa('ab') },
    { url: `${A}/own` },
  ]);
  expect(resultOf(outcome).got).toEqual([
    200,
    { 'content-type': 'text/plain' },
    'done',
    '1970-01-01T00:00:00.000Z',
    `${A}/`,
  ]);
});

test("keeps each cookie of a reply to node:https, and sends a URL's name and password", async () => {
  const headers: HeaderPairs = [
    ['Set-Cookie', 'a=1'],
    ['Set-Cookie', 'b=2'],
  ];
  const { calls, outcome } = await calling(
    `const { headers } = await new Promise((resolve) => https.get('https://u:p%40@a.example/', resolve));
     try { https.get('${A}', { headers: { a: undefined } }); } catch ({ name }) { return { headers, name }; }`,
    [{ status: 200, headers, body: '' }],
    "import https from 'node:https';",
  );
  expect(calls).toMatchObject([{ url: `${A}/`, headers: [['authorization', `Basic ${btoa('u:p@')}`]] }]);
  expect(resultOf(outcome)).toEqual({ headers: { 'set-cookie': ['a=1', 'b=2'] }, name: 'TypeError' });
});
