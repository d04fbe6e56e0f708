// The baseline: the same tool and the same provider call on the MCP SDK alone, with no sandbox, journal or audit.
import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, fromJsonSchema, McpServer } from '@modelcontextprotocol/server';
import { ProxyAgent, request } from 'undici';

const { HTTPS_PROXY, TOKEN, PORT } = process.env;
const dispatcher = new ProxyAgent(HTTPS_PROXY);
const strings = (...names) =>
  fromJsonSchema({
    type: 'object',
    properties: Object.fromEntries(names.map((name) => [name, { type: 'string' }])),
    required: names,
  });
const schemas = { inputSchema: strings('domain'), outputSchema: strings('id', 'status') };

async function findZone({ domain }) {
  const url = `https://api.cloudflare.com/client/v4/zones?name=${encodeURIComponent(domain)}`;
  const { body } = await request(url, { dispatcher, headers: { authorization: `Bearer ${TOKEN}` } });
  const [{ id, status }] = (await body.json()).result;
  return {
    structuredContent: { id, status },
    content: [{ type: 'text', text: JSON.stringify({ id, status }) }],
  };
}

const handler = createMcpHandler(() => {
  const server = new McpServer({ name: 'bare', version: '1' });
  server.registerTool('zones__find', schemas, findZone);
  return server;
});
createServer(toNodeHandler(handler)).listen(Number(PORT), '127.0.0.1', () => console.error('Listening.'));
