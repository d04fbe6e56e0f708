import assert from 'node:assert/strict';
import type { StandIn } from '@tokenward/stand-in';
import { Pool } from 'undici';
import { project } from '../tests/support/client.js';
import { World } from '../tests/support/installation.js';
import type { OwnServers } from '../tests/support/own-servers.js';
import { connect, INPUT } from './mcp-client.js';
import { family } from './measure.js';

export type Rig = Awaited<ReturnType<typeof startRig>>;

/** An installation with default settings, and the calls to time. On `servers`, each app is a process of its own. */
export async function startRig(standIn: StandIn, servers?: OwnServers) {
  const world = Object.assign(new World(), { standIn });
  // The apps get the real clock, and each mode its own log level.
  await world.start(
    { CLOCK_FILE: '', TOKENWARD_LOG_LEVEL: servers ? 'info' : 'warn' },
    { embedded: !servers },
  );
  const { platform } = world;

  async function install(kind: 'typescript' | 'python' | 'imported', id: string): Promise<void> {
    await world.install(
      await project(`../../bench/assistants/${kind}`, {
        'shimpz.toml': (text) => text.replace(/^id = .*/m, `id = "${id}"`),
      }),
    );
    await world.connect(id);
  }
  await install('typescript', 'zones');
  await install('python', 'zones-python');
  await install('imported', 'zones-imported');

  const { port } = new URL(platform.url);
  const authorization = `Bearer ${world.agent.token}`;
  const [pool, mcp] = [new Pool(`http://127.0.0.1:${port}`), await connect(port, { authorization })];
  async function post(
    assistant: string,
    prefer: string,
  ): Promise<{ status: number; body: { result?: { status: string } } }> {
    const { statusCode, body } = await pool.request({
      method: 'POST',
      path: '/v1/workspaces/default/operations',
      headers: { authorization, 'content-type': 'application/json', prefer },
      body: JSON.stringify({ assistant, action: 'find', input: INPUT }),
    });
    return { status: statusCode, body: (await body.json()) as object };
  }

  const pidOf = (app: keyof typeof platform.apps): number => platform.apps[app].at(-1)?.pid ?? 0;
  function parts(): Record<string, number[]> {
    const [team = 0, ...Sandboxes] = family(servers ? pidOf('team') : (platform.children.at(-1)?.pid ?? 0));
    if (!servers) return { 'The one process': [team], Sandboxes };
    return {
      ...{ Controller: [pidOf('controller')], Team: [team], Sandboxes, Broker: [pidOf('oauth-broker')] },
      ...{ PostgreSQL: family(servers.postgres.pid()), Redis: [servers.redis.pid()] },
    };
  }

  return {
    mode: servers ? 'On servers' : 'Embedded',
    world,
    install,
    post,
    async overHttp(assistant: string): Promise<void> {
      const { body } = await post(assistant, 'wait=30');
      assert.equal(body.result?.status, 'active', JSON.stringify(body));
    },
    overMcp: (assistant = 'zones') => mcp.call(`${assistant}__find`),
    /** The process ids of each part. */
    parts,
    async close(): Promise<void> {
      await Promise.all([mcp.close(), pool.close()]);
      await platform.close();
    },
  };
}
