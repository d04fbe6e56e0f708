import { setTimeout as sleep } from 'node:timers/promises';
import { Client as Mcp, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, it } from '@jest/globals';
import { freePort } from '../support/processes.js';
import { onServers } from '../support/servers.js';
import { useOwnWorld } from '../support/world.js';

onServers('a Controller that wakes from a freeze', () => {
  const world = useOwnWorld();

  async function writerAt(url: string) {
    const mcp = new Mcp({ name: 'test', version: '1' });
    const requestInit = { headers: { authorization: `Bearer ${world.agent.token}` } };
    await mcp.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }));
    return (path: string) =>
      mcp.callTool({
        name: 'writer__unasked',
        arguments: { calls: [`POST https://api.example.com${path}`] },
      });
  }

  it('does not write again for a call that the other one has answered, though another write came since', async () => {
    await world.installWriter();
    const port = await freePort();
    const frozen = await world.platform.add('controller', {
      TOKENWARD_PORT: String(port),
      TOKENWARD_DOOR_PORT: String(await freePort()),
    });
    const [atFrozen, atOther] = [
      await writerAt(`http://localhost:${port}`),
      await writerAt(world.platform.url),
    ];

    frozen.signal('SIGSTOP');
    const stale = atFrozen('/on');
    try {
      await sleep(3_500);
      await atOther('/on');
      await atOther('/off');
    } finally {
      frozen.signal('SIGCONT');
    }
    const { content } = await stale;
    const written = world.standIn.requests.filter(({ host }) => host === 'api.example.com');
    expect(written.map(({ path }) => path)).toEqual(['/on', '/off']);
    expect(JSON.stringify(content)).toContain('NOT done again');

    // A call that comes a little later is meant.
    await sleep(2_100);
    await atFrozen('/on');
    expect(world.standIn.requests.at(-1)?.path).toBe('/on');
  });
});
