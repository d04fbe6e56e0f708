import { randomBytes } from 'node:crypto';
import { afterAll, expect, it } from '@jest/globals';
import { Collector } from '../support/collector.js';
import { until } from '../support/processes.js';
import { OWNER, useOwnWorld, ZONES } from '../support/world.js';
import { API, json, post, usePlanner } from '../writes/planner.js';

const collector = new Collector();
await collector.listen();
afterAll(() => collector.close());

const world = useOwnWorld({
  OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
  OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
  OTEL_EXPORTER_OTLP_HEADERS: 'x-api-key=for-the-collector',
  OTEL_BSP_SCHEDULE_DELAY: '100',
});
const { run } = usePlanner(world);
const OPERATIONS = 'POST /v1/workspaces/:workspace/operations';
const PARENT = 'cd'.repeat(8);

function newTrace() {
  const id = randomBytes(16).toString('hex');
  const spans = () => collector.spans().filter(({ traceId }) => traceId === id);
  /** The names from the caller's span down to this one, once all of them have come. */
  const pathTo = (spanId?: string): string[] | undefined => {
    if (spanId === PARENT) return [];
    const span = spans().find((one) => one.spanId === spanId);
    return span && pathTo(span.parentSpanId)?.concat(span.name);
  };
  const find = async (name: string) => {
    const span = await until(() => spans().find((one) => one.name === name));
    return { ...span, path: await until(() => pathTo(span.spanId)) };
  };
  return { id, traceparent: `00-${id}-${PARENT}-01`, find };
}

it('follows a call through the queue to the attempt, its token and its provider, who learns nothing of it', async () => {
  const { id, traceparent, find } = newTrace();
  const program = JSON.stringify([{ call: `GET ${ZONES}?name=planted-query` }]);
  const headers = { traceparent, tracestate: 'a=planted-state', baggage: 'b=planted-baggage' };
  const operation = await world.agent.call('planner/dns', { program }, headers);
  expect(operation.status).toBe('succeeded');

  expect((await find('attempt')).attributes).toMatchObject({
    'tokenward.operation': operation.id,
    'tokenward.assistant': 'planner',
    'tokenward.action': 'dns',
    'tokenward.outcome': 'result',
  });
  expect(await find('POST /team/token')).toMatchObject({
    path: [OPERATIONS, 'attempt', 'POST /team/token'],
    resource: { 'service.name': 'tokenward-oauth-broker' },
  });
  expect(await find('GET')).toMatchObject({
    path: [OPERATIONS, 'attempt', 'GET'],
    resource: { 'service.name': 'tokenward-team' },
    attributes: { 'server.address': 'api.cloudflare.com' },
  });
  const sent = JSON.stringify(world.standIn.requests.map((request) => request.headers));
  expect(sent).toContain('authorization');
  expect(sent).not.toMatch(new RegExp(`${id}|traceparent|tracestate|baggage`));
});

it("follows an MCP call into the attempt that sends a rule's write", async () => {
  await world.owner.ok('POST', 'W/rules', { effect: 'allow', assistant: 'planner', host: 'api.example.com' });
  const { traceparent, find } = newTrace();
  const rpc = (method: string, params: object) =>
    world.agent.ok('POST', '/mcp', { jsonrpc: '2.0', id: 1, method, params }, { accept: 'application/json' });
  const { tools } = (await rpc('tools/list', {})).result;
  await rpc('tools/call', {
    name: tools.find(({ name }: { name: string }) => /^planner.+run$/.test(name)).name,
    arguments: { program: JSON.stringify([post('planted-path', { text: 'planted-body' })]) },
    _meta: { traceparent },
  });
  for (const name of ['POST /team/claim', 'POST']) {
    const { path } = await find(name);
    expect(path.filter((step) => step !== 'POST /team/report')).toEqual([
      'POST /mcp',
      'attempt',
      'attempt',
      name,
    ]);
  }
});

it("gives a refusal's code", async () => {
  const { traceparent, find } = newTrace();
  await world.anyone.send(
    'POST',
    '/v1/sessions',
    { ...OWNER, password: 'planted-password' },
    { traceparent },
  );
  expect((await find('POST /v1/sessions')).attributes['error.type']).toBe('wrong_credentials');
});

it('sends what is left at shutdown, and has never sent a credential or a payload', async () => {
  const failed = await world.intercepting(
    { path: '/planted-read' },
    () => json(500, { error: 'planted-reply' }),
    () =>
      run([{ call: `GET ${API}/planted-read`, headers: { 'X-Note': 'planted-header' } }, { raise: true }]),
  );
  expect(failed.status).toBe('failed');
  await world.platform.restart();

  const attempt = collector.spans().find(({ attributes }) => attributes['tokenward.operation'] === failed.id);
  expect(attempt?.attributes['error.type']).toBe(failed.error.code);
  const received = collector.requests.map(({ body }) => body).join('\n');
  const secrets = [
    ...world.standIn.cloudflare.secrets(),
    ...Object.entries(world.platform.settings).flatMap(([name, value]) =>
      /KEY|SECRET/.test(name) ? value : [],
    ),
    ...[world.agent.token!, world.owner.token!, OWNER.password, OWNER.email, 'for-the-collector'],
  ];
  expect([...secrets, 'planted', 'as asked', '/client/v4'].filter((text) => received.includes(text))).toEqual(
    [],
  );
  expect(new Set(collector.requests.map(({ headers }) => headers['x-api-key']))).toEqual(
    new Set(['for-the-collector']),
  );
});

it('goes on without its collector', async () => {
  collector.close();
  expect((await run([{ call: `GET ${API}/read` }])).status).toBe('succeeded');
  await until(() => world.platform.logs().includes('The collector does not take traces'));
  await world.platform.restart();
  expect((await run([{ call: `GET ${API}/read` }])).status).toBe('succeeded');
});
