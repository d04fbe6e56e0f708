// The official conformance suite: every scenario that each revision requires of a server, and those for its OAuth server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { project } from '../support/client.js';
import { BASE_ENV, freePort } from '../support/processes.js';
import { useFolders } from '../support/terminal.js';
import { useWorld } from '../support/world.js';
import { installForNode } from './installed.js';
import { approve, ManualClient } from './sign-in.js';

const SUITE = '@modelcontextprotocol/conformance';
const WIRE = 'wire-schema-valid';

/** The suite calls tools by names that no Action can have. These stand for them. */
const FIXTURES: Record<string, object> = {
  test_simple_text: { name: 'probe__plain', arguments: { calls: [] } },
  test_error_handling: { name: 'probe__plain', arguments: { calls: ['raise'] } },
};

/** Scenarios, or single checks, that need something that MCP leaves optional and Tokenward does not offer. */
const CANNOT_APPLY = Object.values({
  'It has only tools: no resources, prompts, completions, log or tasks':
    /^(resources-|prompts-|completion-|logging-|tasks-|sep-2164-|sep-2549-(prompts|resources)-|tools-call-with-logging)/,
  'A result is JSON, and a file is named by its id':
    /^tools-call-(image|audio|embedded-resource|mixed-content)$/,
  'A long call gives a handle, not progress': /^tools-call-with-progress$/,
  'It keeps no session, and no stream to resume':
    /^(server-session-lifecycle|server-sse-polling|server-sse-multiple-streams-session)$/,
  // mcp.spec.ts tests the one kind of request that it does make.
  'It asks a client only to open a link, never for a form, a sample or its roots':
    /^(elicitation-|tools-call-(elicitation|sampling)|input-required-result-(?!unsupported-methods)|sep-2575-(server-rejects-undeclared|missing)-capability)/,
  "No Action's schema has `x-mcp-header`, `allOf` or `if`":
    /^(http-custom-header-server-validation|json-schema-2020-12)$/,
});
const applies = (name: string) => !CANNOT_APPLY.some((names) => names.test(name));

const COMMON = ['dns-rebinding-protection', 'tools-call-error', 'tools-call-simple-text', 'tools-list'];
const PASSED = {
  '2025-11-25': [...COMMON, 'ping', 'server-initialize'],
  '2026-07-28': [
    ...COMMON,
    'caching',
    'http-header-validation',
    'input-required-result-unsupported-methods',
    'server-sse-multiple-streams',
    'server-stateless',
  ],
};

const world = useWorld();
const folderOf = useFolders();
const folder = folderOf();
let node: string;

/** Adds the key, which the suite cannot send, and passes its own origin off as the platform's. */
const proxy = createServer(async (incoming, outgoing) => {
  const { headers } = incoming;
  delete headers['content-length'];
  headers.authorization = `Bearer ${world.agent.token}`;
  if (headers.origin === origin()) headers.origin = world.platform.url;
  let body = await text(incoming);
  const fixture = Object.keys(FIXTURES).find((name) => body.includes(`"name":"${name}"`));
  if (fixture) {
    const message = JSON.parse(body);
    body = JSON.stringify({ ...message, params: { ...message.params, ...FIXTURES[fixture] } });
    if (headers['mcp-name'] === fixture) headers['mcp-name'] = 'probe__plain';
  }
  const onward = request(`${world.platform.url}/mcp`, { method: incoming.method, headers }, (reply) => {
    outgoing.writeHead(reply.statusCode!, reply.headers).flushHeaders();
    reply.pipe(outgoing);
  });
  outgoing.on('close', () => onward.destroy());
  onward.on('error', () => outgoing.destroy()).end(body);
});
const origin = () => `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;

beforeAll(async () => {
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  await world.install(await project('probe'));
  await world.install(await project('typed'));
  node = await installForNode(folder, [`${SUITE}@0.2.0-alpha.12`]);
}, 300_000);
afterAll(() => void proxy.close());

const checksIn = (results: string) =>
  readdirSync(results).flatMap((run) => {
    const scenario = /server-(.*)-\d{4}-\d\d-\d\dT/.exec(run)![1]!;
    const found: { id: string; status: string }[] = JSON.parse(
      readFileSync(join(results, run, 'checks.json'), 'utf8'),
    );
    return found.map((check) => ({ scenario, ...check }));
  });

it.each(Object.entries(PASSED))('passes every check of %s that can apply', async (revision, scenarios) => {
  const results = folderOf();
  const args = ['server', '--url', `${origin()}/mcp`, '--requirements', revision, '--output-dir', results];
  const options = { cwd: folder, env: BASE_ENV, stdio: 'ignore' } as const;
  await once(spawn(node, [`node_modules/${SUITE}/dist/index.js`, ...args], options), 'close');
  const checks = checksIn(results);
  // Every scenario also holds each message to the protocol's schema.
  const [wire, own] = [
    checks.filter(({ id }) => id === WIRE),
    checks.filter(({ id, scenario }) => id !== WIRE && applies(scenario) && applies(id)),
  ];
  expect([...wire, ...own].filter(({ status }) => status === 'FAILURE' || status === 'WARNING')).toEqual([]);
  const passed = own.filter(({ status }) => status === 'SUCCESS').map(({ scenario }) => scenario);
  expect(new Set(passed)).toEqual(new Set(scenarios));
});

it('passes every check of an authorization server', async () => {
  const { url } = world.platform;
  const [results, port, { id }] = [folderOf(), await freePort(), await ManualClient.register(url)];
  const args = [
    'authorization',
    '--url',
    url,
    `--client-id=${id}`,
    '--resource',
    `${url}/mcp`,
    '--port',
    String(port),
  ];
  const suite = spawn(node, [`node_modules/${SUITE}/dist/index.js`, ...args, '--output-dir', results], {
    cwd: folder,
    env: BASE_ENV,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  try {
    // It prints the address that a person is to open.
    for await (const line of createInterface(suite.stdout))
      if (line.startsWith(`${url}/oauth/authorize?`)) await fetch(await approve(world.owner, line));
  } finally {
    suite.kill();
  }
  expect(Object.fromEntries(checksIn(results).map(({ id, status }) => [id, status]))).toEqual({
    'authorization-code-grant': 'SUCCESS',
    'authorization-server-metadata': 'SUCCESS',
    'authorization-server-metadata-cimd': 'SUCCESS',
  });
});
