import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { promisify } from 'node:util';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Pool } from 'undici';
import { project } from '../tests/support/client.js';
import { World } from '../tests/support/installation.js';
import type { OwnServers } from '../tests/support/own-servers.js';
import { freePort, inRepo, start } from '../tests/support/processes.js';
import { type Call, family } from './measure.js';

const INPUT = { domain: 'example.com' };

export type Rig = Awaited<ReturnType<typeof startRig>>;

/** The three apps as processes of their own on real servers, the calls to time, and their baselines. */
export async function startRig(servers: OwnServers) {
  const world = new World();
  // The apps get the real clock, with nothing in between.
  await world.start({ CLOCK_FILE: '' });
  world.standIn.recording = false;

  async function install(language: 'typescript' | 'python', id: string): Promise<void> {
    await world.install(
      await project(`../../bench/assistants/${language}`, {
        'shimpz.toml': (text) => text.replace(/^id = .*/m, `id = "${id}"`),
      }),
    );
    await world.connect(id);
  }
  await install('typescript', 'zones');
  await install('python', 'zones-python');

  const pool = new Pool(world.platform.url.replace('localhost', '127.0.0.1'));
  async function post(
    assistant: string,
    prefer: string,
  ): Promise<{ status: number; body: { result?: { status: string } } }> {
    const { statusCode, body } = await pool.request({
      method: 'POST',
      path: '/v1/workspaces/default/operations',
      headers: { authorization: `Bearer ${world.agent.token}`, 'content-type': 'application/json', prefer },
      body: JSON.stringify({ assistant, action: 'find', input: INPUT }),
    });
    return { status: statusCode, body: (await body.json()) as object };
  }
  const overHttp = async (assistant: string): Promise<void> => {
    const { body } = await post(assistant, 'wait=30');
    assert.equal(body.result?.status, 'active', JSON.stringify(body));
  };

  const clients: Client[] = [];
  async function overMcp(origin: string): Promise<(assistant?: string) => Promise<void>> {
    const client = new Client({ name: 'bench', version: '1' }, { versionNegotiation: { mode: 'auto' } });
    const requestInit = { headers: { authorization: `Bearer ${world.agent.token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', origin), { requestInit }));
    clients.push(client);
    return async (assistant = 'zones') => {
      const result = await client.callTool({ name: `${assistant}__find`, arguments: INPUT });
      assert.equal(
        (result.structuredContent as { status?: string } | undefined)?.status,
        'active',
        JSON.stringify(result),
      );
    };
  }

  const port = await freePort();
  const TOKEN = await world.standIn.cloudflare.issueToken(['zone.read']);
  const bare = start([inRepo('bench/bare-mcp.js')], { ...world.standIn.env, TOKEN, PORT: String(port) });
  await bare.said('Listening.');

  // The interpreter itself, not a version manager's shim.
  const python = execFileSync(process.env.TOKENWARD_PYTHON ?? 'python3', [
    '-c',
    'import sys; print(sys.executable)',
  ])
    .toString()
    .trim();
  const freshPython: Call = () => promisify(execFile)(python, ['-I', '-c', 'import asyncio, json, typing']);

  const pidOf = (app: keyof typeof world.platform.apps): number => world.platform.apps[app].at(-1)?.pid ?? 0;
  return {
    world,
    install,
    post,
    overHttp,
    overMcp: await overMcp(world.platform.url.replace('localhost', '127.0.0.1')),
    bareMcp: await overMcp(`http://127.0.0.1:${port}`),
    freshPython,
    /** The process ids of each part. */
    parts: (): Record<string, number[]> => ({
      Controller: [pidOf('controller')],
      Team: [pidOf('team')],
      Sandboxes: family(pidOf('team')).slice(1),
      Broker: [pidOf('oauth-broker')],
      PostgreSQL: family(servers.postgres.pid()),
      Redis: [servers.redis.pid()],
      'Callers and stand-in': [process.pid],
    }),
    async close(): Promise<void> {
      await Promise.all([...clients.map((client) => client.close()), pool.close(), bare.stop()]);
      await world.close();
    },
  };
}
