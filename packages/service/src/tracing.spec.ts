import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import Fastify from 'fastify';
import { Collector } from '../../../tests/support/collector.js';
import { Env } from './env.js';
import type { Log } from './log.js';
import { traceRequests } from './request-spans.js';
import { currentTraceparent, type SpanAttributes, startTracing } from './tracing.js';

const [TRACE, PARENT] = ['ab'.repeat(16), 'cd'.repeat(8)];
const collector = new Collector();
const warnings: unknown[] = [];
const log = { warn: (...line: unknown[]) => void warnings.push(line) } as Log;

beforeAll(() => collector.listen());
afterAll(() => collector.close());
afterEach(() => {
  for (const name of Object.keys(process.env))
    if (name.startsWith('OTEL_')) Reflect.deleteProperty(process.env, name);
  collector.requests.length = warnings.length = 0;
  collector.status = 200;
});

function start(settings: Record<string, string> = {}) {
  const usual = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' };
  return startTracing('team', new Env(Object.assign(process.env, usual, settings)), log);
}

async function sendOne(settings: Record<string, string>, attributes: SpanAttributes = {}, parent?: unknown) {
  const tracing = (await start(settings))!;
  const span = tracing.start('CLIENT', 'one', parent);
  span.end(attributes, false);
  await tracing.close();
  return span;
}

describe('the settings', () => {
  it.each<Record<string, string>>([
    { OTEL_EXPORTER_OTLP_ENDPOINT: '', OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' },
    { OTEL_SDK_DISABLED: 'TRUE' },
    { OTEL_TRACES_EXPORTER: 'none' },
  ])('leave traces off with %j', async (settings) => expect(await start(settings)).toBeUndefined());

  it.each([
    ['OTEL_EXPORTER_OTLP_TRACES_PROTOCOL', 'grpc', 'is grpc, which Tokenward does not send'],
    ['OTEL_EXPORTER_OTLP_PROTOCOL', 'thrift', 'must be one of'],
    ['OTEL_EXPORTER_OTLP_ENDPOINT', 'localhost:4318', 'must be an http or https address'],
    ['OTEL_TRACES_EXPORTER', 'zipkin', 'must be one of'],
  ])('refuse %s=%s', (name, value, why) =>
    expect(start({ [name]: value })).rejects.toThrow(`${name} ${why}`),
  );

  it('give the address, the headers and the resource', async () => {
    await sendOne({
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${collector.url}/own`,
      OTEL_EXPORTER_OTLP_HEADERS: 'x-api-key=k',
      OTEL_SERVICE_NAME: 'ours',
      OTEL_RESOURCE_ATTRIBUTES: 'region=eu',
    });
    expect(collector.requests).toMatchObject([{ url: '/own', headers: { 'x-api-key': 'k' } }]);
    expect(collector.spans()).toMatchObject([
      { resource: { 'service.name': 'ours', 'tokenward.app': 'team', region: 'eu' } },
    ]);
  });

  it('mean protobuf unless they say otherwise', async () => {
    await sendOne({ OTEL_EXPORTER_OTLP_PROTOCOL: '' });
    expect(collector.requests).toMatchObject([
      { url: '/v1/traces', headers: { 'content-type': 'application/x-protobuf' } },
    ]);
    expect(collector.requests[0]!.body).toContain('tokenward-team');
  });

  it('choose the sampler, whose choice is passed on', async () => {
    expect((await sendOne({ OTEL_TRACES_SAMPLER: 'always_off' })).traceparent).toMatch(/-00$/);
    expect(collector.requests).toEqual([]);
  });
});

describe('a span', () => {
  it('has only the listed attributes', async () => {
    const attributes = { 'http.route': '/a', 'url.full': 'https://example.com/?secret' };
    await sendOne({}, attributes);
    expect(collector.spans().map((span) => span.attributes)).toEqual([{ 'http.route': '/a' }]);
  });

  it.each([['nonsense'], [`00-${'0'.repeat(32)}-${PARENT}-01`], [{ traceId: TRACE }]])(
    'begins a new trace after the parent %j',
    async (parent) => {
      await sendOne({}, {}, parent);
      expect(collector.spans().map((span) => span.parentSpanId)).toEqual([undefined]);
    },
  );

  it('is dropped with a warning when the collector refuses it', async () => {
    collector.status = 401;
    await sendOne({});
    expect(warnings).toEqual([[{ code: 401 }, expect.stringContaining('does not take traces')]]);
  });
});

it("a request continues its caller's trace under its route's template, and takes nothing else from it", async () => {
  const [tracing, server] = [(await start())!, Fastify()];
  traceRequests(server, tracing);
  for (const path of ['/things/:id', '/mcp', '/healthz'])
    server.post(path, async () => currentTraceparent() ?? '');
  const traceparent = `00-${TRACE}-${PARENT}-01`;
  const headers = { traceparent, tracestate: 'a=secret', baggage: 'b=secret' };
  const origin = await server.listen({ host: '127.0.0.1', port: 0 });
  const post = async (path: string, body = {}, more = {}) => {
    const request = { method: 'POST', headers: { 'content-type': 'application/json', ...more } };
    return (await fetch(origin + path, { ...request, body: JSON.stringify(body) })).text();
  };
  const replies = [
    await post('/things/secret?q=secret', { c: 'secret' }, headers),
    await post('/mcp', { params: { _meta: { traceparent } } }),
  ];
  for (const path of ['/healthz', '/secret']) await post(path);
  await server.close();
  await tracing.close();

  const spans = collector.spans();
  expect(spans).toMatchObject(
    ['POST /things/:id', 'POST /mcp'].map((name) => ({ name, traceId: TRACE, parentSpanId: PARENT })),
  );
  expect(replies).toEqual(spans.map(({ spanId }) => `00-${TRACE}-${spanId}-01`));
  expect(JSON.stringify(collector.requests)).not.toContain('secret');
});
