import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { ATTEMPT_LIMITS, Secret } from '@tokenward/contracts';
import { generate } from 'selfsigned';
import { EgressError, GuardedClient, replyEchoes, type OutboundRequest } from './index.js';

const ORIGIN = 'https://provider.test';
const TOKEN = 'token-4f9a1c7e2b';
const { private: key, cert } = await generate([{ name: 'commonName', value: 'provider.test' }], {
  keyType: 'ec',
  algorithm: 'sha256',
  extensions: [{ name: 'subjectAltName', altNames: [{ type: 2, value: 'provider.test' }] }],
});

/** A provider behind a CONNECT proxy that hands it every tunnel, whatever host was asked for. */
async function startProvider() {
  const provider = {
    requests: [] as (Pick<IncomingMessage, 'method' | 'url' | 'headers'> & { body: Buffer })[],
    tunnels: [] as IncomingMessage[],
    answer: (response: ServerResponse): unknown => response.end('ok'),
    admit: (socket: Socket): unknown => open(socket),
  };
  const server = createTlsServer({ key, cert }, async (request, response) => {
    const { method, url, headers } = request;
    provider.requests.push({ method, url, headers, body: await buffer(request) });
    provider.answer(response);
  });
  function open(socket: Socket) {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    server.emit('connection', socket);
  }
  const proxy = createServer().on('connect', (request, socket: Socket) => {
    provider.tunnels.push(request);
    provider.admit(socket.on('error', () => socket.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(provider, {
    open,
    proxy: `http://me:pass@127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    stop() {
      for (const tunnel of provider.tunnels) tunnel.socket.destroy();
      proxy.close();
    },
  });
}

let provider: Awaited<ReturnType<typeof startProvider>>;
let client: GuardedClient;

beforeEach(async () => {
  provider = await startProvider();
  client = new GuardedClient({ proxy: provider.proxy, ca: cert });
});

afterEach(async () => {
  await client.close();
  provider.stop();
});

async function replaceClient(options: ConstructorParameters<typeof GuardedClient>[0]) {
  await client.close();
  client = new GuardedClient(options);
}

function send(request: Partial<OutboundRequest> = {}, timeoutMs = 20_000) {
  const url = new URL(`${ORIGIN}/a?key=${TOKEN}`);
  return client.send(
    { method: 'GET', url, headers: [['x-key', TOKEN]], body: undefined, ...request },
    timeoutMs,
  );
}

/** Also holds each failure to the rule that it is an EgressError which quotes nothing. */
async function failure(call: Promise<unknown>): Promise<[string, string]> {
  const error = await call.catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(EgressError);
  expect(inspect(error, { depth: null, showHidden: true })).not.toContain(TOKEN);
  const { code, sent } = error as EgressError;
  return [code, sent ? 'sent' : 'not sent'];
}

function answerWith(
  status: number,
  headers: Record<string, string | number | string[]>,
  body?: Buffer | string,
) {
  provider.answer = (response) => response.writeHead(status, headers).end(body);
}

it('dials a private address only for the very host and port that the operator named', async () => {
  const server = createTlsServer({ key, cert }, (_, response) => response.end('ok'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = new URL(`${ORIGIN}:${(server.address() as AddressInfo).port}`);
  const lookup = async () => [{ address: '127.0.0.1', family: 4 }];
  await replaceClient({ ca: cert, lookup, privateHosts: [url.host] });
  expect((await send({ url })).status).toBe(200);
  expect(await failure(send())).toEqual(['address_not_public', 'not sent']);
  await replaceClient({ ca: cert, lookup, privateHosts: [url.hostname] });
  expect(await failure(send({ url }))).toEqual(['bad_request', 'not sent']);
  server.close();
});

describe('a request', () => {
  it('carries its own headers, asks for identity, and shows the proxy nothing but the host', async () => {
    await send({
      headers: [
        ['Accept', 'a'],
        ['accept', 'b'],
        ['x-key', TOKEN],
      ],
    });
    expect(provider.requests[0]?.url).toBe(`/a?key=${TOKEN}`);
    expect({ ...provider.requests[0]?.headers }).toEqual({
      host: 'provider.test',
      connection: 'keep-alive',
      'user-agent': 'tokenward',
      'accept-encoding': 'identity',
      accept: 'a, b',
      'x-key': TOKEN,
    });
    expect(provider.tunnels[0]?.url).toBe('provider.test:443');
    expect(provider.tunnels[0]?.headers['proxy-authorization']).toBe(`Basic ${btoa('me:pass')}`);
    expect(provider.tunnels[0]?.rawHeaders.join()).not.toContain(TOKEN);
  });

  it('sends and receives bytes unchanged', async () => {
    const bytes = Uint8Array.from({ length: 256 }, (_, byte) => byte);
    answerWith(201, { 'Set-Cookie': ['a=1', 'b=2'] }, Buffer.from(bytes));
    const reply = await send({ method: 'PUT', body: bytes });
    expect([...provider.requests[0]!.body]).toEqual([...bytes]);
    expect([...reply.body]).toEqual([...bytes]);
    expect(reply.headers.filter(([name]) => name !== 'date')).toEqual([
      ['set-cookie', 'a=1'],
      ['set-cookie', 'b=2'],
    ]);
  });

  it('reuses connections', async () => {
    for (let call = 0; call < 10; call++) await send();
    expect(provider.tunnels.length).toBeLessThanOrEqual(2);
  });

  it('follows no redirect', async () => {
    answerWith(307, { location: `${ORIGIN}/b` });
    expect((await send()).status).toBe(307);
    expect(provider.requests).toHaveLength(1);
  });

  it.each(['POST', 'GET'] as const)(
    'is not sent again when the connection breaks under a %s',
    async (method) => {
      await send();
      provider.answer = (response) => response.destroy();
      expect(await failure(send({ method }))).toEqual(['unreachable', 'sent']);
      answerWith(200, {});
      await send({ method: 'DELETE' });
      expect(provider.requests.map((request) => request.method)).toEqual(['GET', method, 'DELETE']);
    },
  );

  it.each([
    ['http://provider.test/', 'bad_request'],
    ['https://provider.test:8443/', 'bad_request'],
    [`https://me:${TOKEN}@provider.test/`, 'bad_request'],
    ['https://127.0.0.1/', 'address_not_public'],
    ['https://[::ffff:127.0.0.1]/', 'address_not_public'],
  ])('to %s is stopped before the proxy', async (url, code) => {
    expect(await failure(send({ url: new URL(url) }))).toEqual([code, 'not sent']);
    expect(provider.tunnels).toHaveLength(0);
  });

  it('is stopped if a credential cannot go in a header', async () => {
    expect(await failure(send({ headers: [['x-key', `${TOKEN}\r\na: b`]] }))).toEqual([
      'bad_request',
      'not sent',
    ]);
  });
});

describe('the connection', () => {
  it('needs a certificate for the host', async () => {
    expect(await failure(send({ url: new URL('https://other.test/') }))).toEqual(['unreachable', 'not sent']);
    expect(provider.requests).toHaveLength(0);
  });

  it('needs a trusted certificate, and says so', async () => {
    await replaceClient({ proxy: provider.proxy });
    await expect(send()).rejects.toMatchObject({
      sent: false,
      message: expect.stringContaining('SELF_SIGNED'),
    });
  });

  it.each(['HTTP/1.1 403 Forbidden\r\n\r\n', ''])('fails once when the proxy answers %j', async (answer) => {
    provider.admit = (socket) => socket.end(answer);
    expect(await failure(send())).toEqual(['unreachable', 'not sent']);
    expect(provider.tunnels).toHaveLength(1);
  });

  it("without a proxy depends on the resolver's answer", async () => {
    await replaceClient({ lookup: async () => [{ address: 'no address', family: 4 }] });
    expect(await failure(send())).toEqual(['address_not_public', 'not sent']);
    await replaceClient({ lookup: () => Promise.reject(new Error('no such host')) });
    expect(await failure(send())).toEqual(['unreachable', 'not sent']);
  });

  it('names a bad proxy setting without quoting it', () => {
    expect(() => new GuardedClient({ proxy: 'me:pass@proxy' })).toThrow(
      /^HTTPS_PROXY must be an http or https URL\.$/,
    );
  });

  it('is gone after close', async () => {
    await client.close();
    expect(await failure(send())).toEqual(['unreachable', 'not sent']);
  });
});

describe('the timeout', () => {
  it('covers a body that never ends', async () => {
    await send();
    provider.answer = (response) => response.write('a');
    expect(await failure(send({}, 300))).toEqual(['timed_out', 'sent']);
  });

  it('keeps a request from leaving on a connection that opens late', async () => {
    const held = new Promise<Socket>((resolve) => (provider.admit = resolve));
    expect(await failure(send({ method: 'POST' }, 50))).toEqual(['timed_out', 'not sent']);
    provider.open(await held);
    provider.admit = provider.open;
    for (let call = 0; call < 3; call++) await send();
    expect(provider.requests.map((request) => request.method)).toEqual(['GET', 'GET', 'GET']);
  });

  it('sends nothing when no time is left', async () => {
    expect(await failure(send({}, 0))).toEqual(['timed_out', 'not sent']);
    expect(provider.tunnels).toHaveLength(0);
  });
});

describe('a reply', () => {
  it.each([
    ['gzip', gzipSync(TOKEN)],
    ['deflate', deflateSync(TOKEN)],
    ['br', brotliCompressSync(TOKEN)],
    ['GZIP, br', brotliCompressSync(gzipSync(TOKEN))],
  ])('in %s is decoded for the echo check, without its stale headers', async (coding, body) => {
    answerWith(200, { 'content-encoding': coding, 'content-length': body.length }, body);
    const reply = await send();
    expect(reply.body.toString()).toBe(TOKEN);
    expect(reply.headers.map(([name]) => name)).toEqual(['date']);
    expect(replyEchoes(reply, [new Secret(TOKEN)])).toBe(true);
  });

  it.each(['identity', 'gzip'])('in %s may reach the limit and not pass it', async (coding) => {
    const encode = (size: number) => (coding === 'gzip' ? gzipSync(Buffer.alloc(size)) : Buffer.alloc(size));
    answerWith(200, { 'content-encoding': coding }, encode(ATTEMPT_LIMITS[1].responseBodyBytes));
    expect((await send()).body.length).toBe(ATTEMPT_LIMITS[1].responseBodyBytes);
    answerWith(200, { 'content-encoding': coding }, encode(ATTEMPT_LIMITS[1].responseBodyBytes + 1));
    expect(await failure(send())).toEqual(['reply_too_large', 'sent']);
  });

  it.each<Record<string, string>>([
    { 'content-encoding': 'compress' },
    { 'content-encoding': 'gzip' },
    { 'transfer-encoding': 'gzip, chunked' },
  ])('that cannot be read as %j is refused', async (headers) => {
    answerWith(200, headers, TOKEN);
    expect(await failure(send())).toEqual(['bad_reply', 'sent']);
  });

  it('that is not HTTP is refused', async () => {
    provider.answer = (response) => response.socket?.end(`${TOKEN}\r\n\r\n`);
    expect(await failure(send())).toEqual(['bad_reply', 'sent']);
  });

  it('that is cut short is refused', async () => {
    provider.answer = (response) => response.socket?.end('HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nhalf');
    expect(await failure(send())).toEqual(['unreachable', 'sent']);
  });

  it.each([
    ['GET', 204],
    ['GET', 304],
    ['HEAD', 200],
  ] as const)('to %s with status %d has no body to decode', async (method, status) => {
    answerWith(status, { 'content-encoding': 'gzip' });
    const reply = await send({ method });
    expect([reply.status, reply.body.length]).toEqual([status, 0]);
  });
});

describe('fetch', () => {
  it('posts a form and gives a Response', async () => {
    answerWith(400, { 'content-type': 'application/json' }, '{"error":"invalid_grant"}');
    const body = new URLSearchParams({ code: 'a b' });
    const response = await client.fetch(`${ORIGIN}/token`, { method: 'POST', headers: {}, body });
    expect([response.status, response.headers.get('content-type')]).toEqual([400, 'application/json']);
    expect(await response.json()).toEqual({ error: 'invalid_grant' });
    expect(provider.requests[0]?.headers['content-type']).toBe('application/x-www-form-urlencoded');
    expect(provider.requests[0]?.body.toString()).toBe('code=a+b');
  });

  it('gives a 204 no body', async () => {
    answerWith(204, {});
    expect((await client.fetch(ORIGIN, { method: 'POST', headers: {} })).body).toBeNull();
  });

  it('has the same guards', async () => {
    const call = (url: string) => failure(client.fetch(url, { method: 'POST', headers: {} }));
    expect(await call('https://127.0.0.1/token')).toEqual(['address_not_public', 'not sent']);
    expect(await call(`no url ${TOKEN}`)).toEqual(['bad_request', 'not sent']);
  });

  it('stops at its signal', async () => {
    const controller = new AbortController();
    provider.answer = () => controller.abort();
    const call = () =>
      failure(client.fetch(ORIGIN, { method: 'POST', headers: {}, signal: controller.signal }));
    expect(await call()).toEqual(['timed_out', 'sent']);
    expect(await call()).toEqual(['timed_out', 'not sent']);
  });
});

it.each(['keep-alive', 'close'])('reads no further while it is told to wait, with %s', async (connection) => {
  const body = Buffer.alloc(2 ** 21, 'x');
  provider.answer = (response) => response.writeHead(200, { connection }).end(body);
  let [told, toldInPause] = [0, 0];
  const pause = () =>
    new Promise<void>((resolve) => setTimeout(() => resolve(void (toldInPause = told)), 50));
  const request: OutboundRequest = { method: 'GET', url: new URL(ORIGIN), headers: [], body: undefined };
  const reply = await client.send(request, 20_000, body.length, () => (told++ === 0 ? pause() : undefined));
  expect([toldInPause, reply.body.equals(body)]).toEqual([1, true]);
});
