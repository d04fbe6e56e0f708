import { inspect } from 'node:util';
import { describe, expect, it } from '@jest/globals';
import {
  CancelledError,
  type ClientOptions,
  DeniedError,
  ExpiredError,
  FailedError,
  InterruptedError,
  NoResultError,
  OperationError,
  PartialError,
  RefusedError,
  Tokenward,
  UnavailableError,
  UncertainError,
} from '@tokenward/client';
import { drop, json, problem, type Reply, useMocks } from './mock.js';

const KEY = 'twk_0123456789abcdef';
const W = '/v1/workspaces/acme';
const COUNTS = { held: 0, sent: 2, rejected: 0, unknown: 1, skipped: 0, not_reached: 0 };
const mock = useMocks();

const operation = (status: string, more = {}) =>
  json({ id: 'op-1', assistant: 'notes', action: 'add', status, attempts: 1, write_counts: COUNTS, ...more });
const waiting = (attempts: number) => operation('waiting', { attempts, request: { url: `ask-${attempts}` } });
const done = operation('succeeded', { result: { id: 7 } });
const thrownBy = (step: Promise<unknown>) =>
  step.then(
    () => Promise.reject(new Error('Nothing was thrown.')),
    (error) => error,
  );

async function clientOf(replies: Reply[], options: ClientOptions = {}) {
  const { url, received } = await mock(...replies);
  const client = new Tokenward({ url, key: KEY, workspace: 'acme', ...options });
  const lines = () => received.map(({ line }) => line.replace(W, 'W'));
  const header = (name: string) => received.map(({ headers }) => headers[name]);
  return { client, received, lines, header };
}

describe('a call', () => {
  it("finds the key's workspace once, and sends each call under a key of its own", async () => {
    const { client, received, lines, header } = await clientOf([json({ workspace: 'acme' }), done, done], {
      workspace: undefined,
    });
    expect(await client.call('notes/add', { title: 'a' })).toEqual({ id: 7 });
    await client.call('notes/add', { title: 'a' });
    expect(lines()).toEqual(['GET /v1/key', 'POST W/operations', 'POST W/operations']);
    expect(header('authorization')).toEqual(Array(3).fill(`Bearer ${KEY}`));
    expect(new Set(header('idempotency-key').filter(Boolean)).size).toBe(2);
    expect(JSON.parse(String(received[1]!.body))).toEqual({
      assistant: 'notes',
      action: 'add',
      input: { title: 'a' },
    });
  });

  it('holds its waits, and tells of each request once', async () => {
    const { client, lines, header } = await clientOf([waiting(1), waiting(1), waiting(2), done]);
    const asked: string[] = [];
    await client.call('notes/add', {}, { onRequest: ({ url }) => asked.push(url) });
    expect(asked).toEqual(['ask-1', 'ask-2']);
    expect(lines().slice(1)).toEqual([1, 1, 2].map((seen) => `GET W/operations/op-1?seen=${seen}`));
    expect(header('prefer')).toEqual(Array(4).fill('wait=50'));
  });

  it('does not spin if its waits are answered at once', async () => {
    const { client, received } = await clientOf(Array(50).fill(waiting(1)));
    await thrownBy(client.call('notes/add', {}, { signal: AbortSignal.timeout(500) }));
    expect(received.length).toBeLessThan(4);
  });

  it('can start without waiting, and be read, awaited and cancelled by id', async () => {
    const replies = [operation('queued'), operation('running'), waiting(1), done, operation('cancelled')];
    const { client, lines, header } = await clientOf(replies);
    const { id } = await client.start('notes/add', {}, { idempotencyKey: 'order 1' });
    expect((await client.get(id)).status).toBe('running');
    const asked: string[] = [];
    expect((await client.wait(id, { onRequest: ({ url }) => asked.push(url) })).result).toEqual({ id: 7 });
    expect((await client.cancel(id)).status).toBe('cancelled');
    expect([header('idempotency-key')[0], header('prefer')[0], asked, lines().at(-1)]).toEqual([
      'order 1',
      undefined,
      ['ask-1'],
      'POST W/operations/op-1/cancel',
    ]);
  });

  it.each([
    ['denied', DeniedError],
    ['expired', ExpiredError],
    ['cancelled', CancelledError],
    ['failed', FailedError],
    ['partial', PartialError],
    ['uncertain', UncertainError],
    ['succeeded', NoResultError],
    ['of-a-later-version', OperationError],
  ])('that ends as %s with no result throws, and is not made again', async (status, type) => {
    const ended = operation(status, { error: { code: 'why', message: 'Because.' }, input: { a: 'private' } });
    const { client, received } = await clientOf([ended]);
    const error = await thrownBy(client.call('notes/add', {}));
    expect(error.constructor).toBe(type);
    expect(error).toMatchObject({
      name: type.name,
      status,
      code: 'why',
      operationId: 'op-1',
      writeCounts: COUNTS,
    });
    expect([error.operation.id, received.length]).toEqual(['op-1', 1]);
    expect(inspect(error) + JSON.stringify(error)).not.toContain('private');
  });

  it.each([
    [409, 'integration_not_connected', { url: 'https://tokenward.example.com/connect' }],
    [409, 'paused', {}],
    [422, 'invalid_request', { pointer: '/action' }],
  ])('that gets %d %s is refused at once', async (status, code, members) => {
    const { client, received } = await clientOf([problem(status, code, members)]);
    const error = await thrownBy(client.call('notes/add', {}));
    expect(error).toBeInstanceOf(RefusedError);
    expect(error).toMatchObject({ status, code, ...members });
    expect(received).toHaveLength(1);
  });
});

describe('after a passing failure', () => {
  const cutShort: Reply = (response) =>
    response.writeHead(200, { 'content-length': 99 }).write('{', () => response.destroy());

  it.each([
    ['a dropped connection', drop],
    ['half a reply', cutShort],
    ['a 429', problem(429, 'rate_limited')],
    ['a 503', problem(503, 'unavailable')],
    ["a proxy's 502", json({}, 502)],
  ])('such as %s, the same call is sent under the same key', async (_, failure) => {
    const { client, received, header } = await clientOf([failure, done]);
    expect(await client.call('notes/add', { title: 'a' })).toEqual({ id: 7 });
    expect(header('idempotency-key')).toEqual([expect.any(String), header('idempotency-key')[0]]);
    expect(received[1]!.body).toEqual(received[0]!.body);
  });

  it('a wait goes on, however many holds are cut', async () => {
    const cutIfHeld: Reply = (response, request) =>
      (request.headers.prefer ? drop : waiting(1))(response, request);
    const { client, lines } = await clientOf([waiting(1), ...Array(4).fill(cutIfHeld), done], { retries: 1 });
    expect(await client.call('notes/add', {})).toEqual({ id: 7 });
    expect(lines().filter((line) => line.startsWith('POST'))).toHaveLength(1);
  });

  it('nothing is sent before Retry-After, and a long one is left to the caller', async () => {
    const busy = (seconds: number) => problem(429, 'rate_limited', {}, { 'retry-after': seconds });
    const soon = await clientOf([busy(60), done]);
    await thrownBy(soon.client.call('notes/add', {}, { signal: AbortSignal.timeout(900) }));
    expect(soon.received.length).toBeLessThan(2);
    const { client } = await clientOf([busy(600)]);
    expect(await thrownBy(client.upload('a', 'b'))).toMatchObject({ code: 'rate_limited', retryAfter: 600 });
  });

  it('the retries end, with the key that resumes the call', async () => {
    const { client, header } = await clientOf([drop, drop, done], { retries: 1 });
    const error = await thrownBy(client.call('notes/add', {}));
    expect([error, error.cause]).toEqual([expect.any(InterruptedError), expect.any(UnavailableError)]);
    expect(header('idempotency-key')).toEqual([error.idempotencyKey, error.idempotencyKey]);
  });

  it('a refusal is not taken to mean that nothing began, unless it shows so', async () => {
    const revoked = await clientOf([drop, problem(401, 'unauthenticated')]);
    expect(await thrownBy(revoked.client.call('notes/add', {}))).toBeInstanceOf(InterruptedError);
    const invalid = await clientOf([drop, problem(422, 'invalid_input')]);
    expect(await thrownBy(invalid.client.call('notes/add', {}))).toBeInstanceOf(RefusedError);
  });
});

describe('a wait that stops', () => {
  it('by its signal names the operation, and does not cancel it', async () => {
    const stop = new AbortController();
    const { client, received } = await clientOf([waiting(1), () => stop.abort('enough')]);
    const error = await thrownBy(client.call('notes/add', {}, { signal: stop.signal }));
    expect(error).toMatchObject({ name: 'InterruptedError', operationId: 'op-1', cause: 'enough' });
    expect(received).toHaveLength(2);
  });

  it('by a refusal or by onRequest names it too', async () => {
    const { client } = await clientOf([waiting(1), problem(401, 'unauthenticated'), waiting(1)]);
    const named = { name: 'InterruptedError', operationId: 'op-1' };
    expect(await thrownBy(client.call('notes/add', {}))).toMatchObject(named);
    const onRequest = () => Promise.reject(new Error('no chat'));
    expect(await thrownBy(client.call('notes/add', {}, { onRequest }))).toMatchObject(named);
  });
});

it('sends files up and down as bytes', async () => {
  const bytes = Buffer.from([0, 255, 10]);
  const { client, received, lines } = await clientOf([
    json({ id: 'f1' }, 201),
    (response) => response.end(bytes),
  ]);
  const { id } = await client.upload('a&b #1.pdf', bytes);
  expect([Buffer.from(await client.download(id)), received[0]!.body]).toEqual([bytes, bytes]);
  expect(lines()).toEqual(['POST W/files?name=a%26b+%231.pdf', 'GET W/files/f1']);
});

it('sends nothing for a malformed name, id or idempotency key', async () => {
  const { client, received } = await clientOf([]);
  for (const step of [
    client.call('notes', {}),
    client.start('notes/add', {}, { idempotencyKey: '' }),
    client.start('notes/add', {}, { idempotencyKey: 'a\nb' }),
    client.get('..'),
    client.cancel('a/../b'),
    client.download('a?b'),
  ].map(thrownBy))
    expect((await step).name).toBe('TypeError');
  expect(received).toEqual([]);
});

describe('the key', () => {
  const shown = (value: unknown) => inspect(value, { depth: 9, showHidden: true }) + JSON.stringify(value);

  it('follows no redirect', async () => {
    const elsewhere = await mock(done);
    const { client } = await clientOf([json({}, 307, { location: elsewhere.url })]);
    expect(await thrownBy(client.call('notes/add', {}))).toMatchObject({
      name: 'InterruptedError',
      cause: { status: 307, code: 'unexpected_reply' },
    });
    expect(elsewhere.received).toEqual([]);
  });

  it('is in no client and no error, even if a proxy echoes it', async () => {
    const echoes: Reply[] = [
      (response, { headers }) =>
        response.writeHead(400).end(JSON.stringify({ code: 'a', detail: headers.authorization })),
      (response, { headers }) => response.end(headers.authorization),
      (response, { headers }) => response.socket!.end(`HTTP/1.1 x ${headers.authorization}\r\n\r\n`),
    ];
    const { client } = await clientOf(echoes, { retries: 0 });
    expect(shown(client)).not.toContain(KEY);
    for (let left = echoes.length; left > 0; left--)
      expect(shown(await thrownBy(client.call('notes/add', {})))).not.toContain(KEY);
  });

  it.each([
    [{ key: `${KEY}\nmore` }, /^key must be ASCII with no space or line break\.$/],
    [{ url: KEY, key: 'k' }, /^url must be an http or https address, with no user or password\.$/],
    [{ url: `http://a:${KEY}@127.0.0.1`, key: 'k' }, /^url must be [a-z ,]+\.$/],
    [{ key: '' }, /TOKENWARD_TOKEN/],
  ])('is not quoted when an option is wrong (%#)', (options, message) => {
    expect(() => new Tokenward(options)).toThrow(message);
  });
});
