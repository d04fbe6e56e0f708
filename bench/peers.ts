import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { StandIn } from '@tokenward/stand-in';
import { freePort, inRepo, start, until } from '../tests/support/processes.js';
import { connect, INPUT } from './mcp-client.js';
import type { Call } from './measure.js';

export interface Peer {
  call: Call;
  pid: number;
  close(): Promise<void>;
}

const EXECUTOR = { version: '1.5.9', folder: inRepo('node_modules/.cache/executor') };
const API = 'https://api.cloudflare.com/client/v4';

const DESCRIPTION = {
  openapi: '3.0.3',
  info: { title: 'Zones', version: '1' },
  paths: {
    '/zones': {
      get: {
        operationId: 'find',
        parameters: [{ name: 'name', in: 'query', schema: { type: 'string' } }],
        responses: { 200: { description: 'The zones.', content: { 'application/json': { schema: {} } } } },
      },
    },
  },
};

/** The same tool on the MCP SDK alone. */
export async function startBare(standIn: StandIn): Promise<Peer> {
  const [port, TOKEN] = [await freePort(), await standIn.cloudflare.issueToken(['zone.read'])];
  const server = start([inRepo('bench/bare-mcp.js')], { ...standIn.env, TOKEN, PORT: String(port) });
  await server.said('Listening.');
  const client = await connect(port);
  return {
    call: () => client.call('zones__find'),
    pid: server.pid,
    close: async () => void (await Promise.all([client.close(), server.stop()])),
  };
}

/** Executor, with the call as an OpenAPI tool and a stored key. An agent reaches such a tool through a line of code. */
export async function startExecutor(standIn: StandIn): Promise<Peer> {
  const [port, home] = [await freePort(), mkdtempSync(join(tmpdir(), 'executor-'))];
  const quiet = {
    DO_NOT_TRACK: '1',
    EXECUTOR_DISABLE_INTEGRATIONS_FETCH: '1',
    EXECUTOR_DISABLE_UPDATE_CHECK: '1',
  };
  const daemon = spawn(
    installedExecutor(),
    ['daemon', 'run', '--foreground', '--log-level', 'none', '--port', String(port), '--scope', home],
    { env: { ...standIn.env, ...quiet, HOME: home }, stdio: 'ignore' },
  );
  async function api<Reply>(path: string, body?: object): Promise<Reply> {
    const post = {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    };
    const reply = await fetch(`http://127.0.0.1:${port}/api/${path}`, body && post);
    assert.ok(reply.ok, `Executor answered ${path} with ${reply.status}.`);
    return (await reply.json()) as Reply;
  }
  await until(() => api('tools').catch(() => undefined));

  const bearer = { Authorization: ['Bearer ', { type: 'variable', name: 'token' }] };
  await api('openapi/specs', {
    slug: 'zones',
    spec: { kind: 'blob', value: JSON.stringify(DESCRIPTION) },
    baseUrl: API,
    authenticationTemplate: [{ slug: 'key', type: 'apiKey', headers: bearer }],
  });
  const value = await standIn.cloudflare.issueToken(['zone.read']);
  await api('connections', { owner: 'org', name: 'main', integration: 'zones', template: 'key', value });
  const [tool] = await api<{ address: string }[]>('tools?integration=zones');
  const code = `const [{ id, status }] = (await ${tool?.address}({ name: '${INPUT.domain}' })).data.result; return { id, status };`;

  const client = await connect(port);
  return {
    call: () => client.call('execute', { code }),
    pid: daemon.pid ?? 0,
    async close() {
      await client.close();
      if (daemon.kill('SIGKILL')) await once(daemon, 'exit');
      rmSync(home, { recursive: true });
    },
  };
}

/** It is large, and no dependency of ours, so only the benchmark installs it. */
function installedExecutor(): string {
  const { folder, version } = EXECUTOR;
  const program = join(folder, `node_modules/executor-linux-${process.arch}/bin/executor`);
  if (!existsSync(program))
    execFileSync('npm', ['install', '--prefix', folder, '--ignore-scripts', `executor@${version}`]);
  return program;
}
