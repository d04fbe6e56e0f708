import assert from 'node:assert/strict';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

export const INPUT = { domain: 'example.com' };

/** The official client, as every contestant is called. A call fails unless its result has the zone's status. */
export async function connect(port: number | string, headers: Record<string, string> = {}) {
  const client = new Client({ name: 'bench', version: '1' }, { versionNegotiation: { mode: 'auto' } });
  const url = new URL(`http://127.0.0.1:${port}/mcp`);
  // The client gives all requests one signal, whose thousands of listeners would slow a fast contestant down.
  const unsignalled: typeof fetch = (input, init) => fetch(input, { ...init, signal: null });
  await client.connect(
    new StreamableHTTPClientTransport(url, { requestInit: { headers }, fetch: unsignalled }),
  );
  return {
    async call(name: string, input: Record<string, unknown> = INPUT): Promise<void> {
      const { structuredContent, content } = await client.callTool({ name, arguments: input });
      assert.match(JSON.stringify(structuredContent ?? content), /"status":"active"/);
    },
    close: () => client.close(),
  };
}
