import { createServer } from 'node:http';
import https from 'node:https';
import net, { type AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import tls from 'node:tls';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { action, type Context } from '../index.js';
import { type Reply, runAction, type Script, ScriptError } from '../testing.js';

// It is on loopback, should a stand-in ever let a call through.
const url = 'https://localhost:1/items';
const GET = { method: 'GET', url } as const;
const keptFetch = fetch;

function run(handler: (ctx: Context) => Promise<unknown>, replies: Reply[] = [], script: Script = {}) {
  const declaration = { description: 'Call.', humanRequests: ['approval' as const] };
  const subject = action(declaration, async (_: object, ctx) => ({ value: await handler(ctx) }));
  return runAction(subject, {}, { replies, spec: 2, ...script });
}

describe("the kit's fetch", () => {
  it('sends a Request, and gives a standard Response', async () => {
    const { result, calls } = await run(async () => {
      const response = await fetch(new Request(url, { method: 'PUT', headers: { 'X-A': 'b' }, body: 'né' }));
      return [response.status, response.url, response.headers.get('link'), await response.json()];
    }, [{ method: 'PUT', url, status: 201, headers: { Link: 'next' }, json: [1] }]);
    expect(result).toEqual({ value: [201, url, 'next', [1]] });
    expect([calls[0]!.headers['x-a'], calls[0]!.text()]).toEqual(['b', 'né']);
  });

  it('keeps the order of calls that begin together, or takes any if told to', async () => {
    const both = () => Promise.all([fetch(url, { method: 'POST', body: 'a' }), fetch(url)]).then(() => null);
    const POST = { method: 'POST', url, status: 204 } as const;
    await run(both, [POST, GET]);
    await expect(run(both, [GET, POST])).rejects.toThrow('The next reply is for');
    expect((await run(both, [GET, POST], { ordered: false })).calls).toHaveLength(2);
  });

  it('follows a redirect as a new call, unless told not to', async () => {
    const moved = { method: 'POST', url, status: 303, headers: { location: '/items/1' } } as const;
    const post = (redirect: 'follow' | 'manual') => async () =>
      (await fetch(url, { method: 'POST', redirect })).status;
    expect((await run(post('follow'), [moved, { ...GET, url: `${url}/1` }])).result).toEqual({ value: 200 });
    expect((await run(post('manual'), [moved])).result).toEqual({ value: 303 });
  });

  it('throws a TypeError for a scripted error, and lets no handler swallow an unexpected call', async () => {
    const caught = () => fetch(url).catch((error: Error) => error.name);
    expect((await run(caught, [{ ...GET, error: 'unavailable' }])).result).toEqual({ value: 'TypeError' });
    await expect(run(caught)).rejects.toThrow(ScriptError);
  });

  it.each([1, 2])('replays a call made before a question, from %i scripted replies', async (times) => {
    const { calls } = await run(
      async (ctx) => {
        await fetch(url);
        await ctx.requestApproval({ title: 'Go on?', description: 'Well.' });
        return (await fetch(url, { method: 'DELETE' })).ok;
      },
      [...Array(times).fill(GET), { method: 'DELETE', url }],
      { answers: [true] },
    );
    expect(calls.map(({ method }) => method)).toEqual(['GET', 'DELETE']);
  });

  it('keeps apart operations that run together', async () => {
    const read = () => fetch(url).then((response) => response.text());
    const outcomes = await Promise.all(['a', 'b'].map((body) => run(read, [{ ...GET, body }])));
    expect(outcomes.map(({ result }) => result?.value)).toEqual(['a', 'b']);
  });
});

describe("the kit's sockets", () => {
  let connections = 0;
  const server = createServer((_, response) => response.setHeader('connection', 'close').end('real'));
  server.on('connection', () => connections++);
  const port = () => (server.address() as AddressInfo).port;
  beforeAll(() => new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve)));
  afterAll(() => void server.close());

  const viaHttps = (target: string) =>
    new Promise((resolve, reject) => {
      https
        .request(target, { method: 'POST' }, (response) => resolve(text(response)))
        .on('error', reject)
        .end('sent');
    });
  const viaKeptFetch = async (target: string) =>
    (await keptFetch(target, { method: 'POST', body: 'sent' })).text();

  it.each([viaHttps, viaKeptFetch])('answer %p from the script, each time', async (post) => {
    const target = `https://127.0.0.1:${port()}/items?page=1`;
    for (const body of ['first', 'second']) {
      const outcome = await run(() => post(target), [{ method: 'POST', url: target, body }]);
      expect([outcome.result?.value, outcome.calls[0]!.text()]).toEqual([body, 'sent']);
      expect(await outcome.plans()).toMatchObject([{ writes: [{ url: target }], complete: true }]);
    }
    await expect(run(() => post(target), [{ method: 'POST', url: target, error: 'failed' }])).rejects.toThrow(
      'failed',
    );
    expect(connections).toBe(0);
  });

  it('are refused to the Action alone, and all is restored', async () => {
    const patched = () => [
      fetch,
      setTimeout,
      clearTimeout,
      Math.random,
      tls.connect,
      net.Socket.prototype.connect,
    ];
    const before = patched();
    const connect = () => new Promise((resolve) => net.connect(port(), '127.0.0.1', () => resolve(null)));
    await expect(run(connect)).rejects.toThrow('opened a socket');
    expect(connections).toBe(0);

    let release = (_: unknown): void => undefined;
    const waiting = run(() => new Promise((resolve) => (release = resolve)));
    expect(await (await fetch(`http://127.0.0.1:${port()}`)).text()).toBe('real');
    release(null);
    await waiting;
    expect(connections).toBe(1);
    patched().forEach((each, index) => expect(each).toBe(before[index]));
  });
});
