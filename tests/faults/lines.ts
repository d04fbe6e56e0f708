// The ways in which an agent reaches Tokenward. Each gives up on a slow request.
import { Client as Mcp, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { Client } from '../support/client.js';
import type { Stage } from './stage.js';
import type { callFor } from './tasks.js';

const STATE = 'tokenward/operation';

/** `refused` says that no operation was begun. After `silence`, one may have been. */
export type Heard = { id: string; status: string } | 'not_connected' | 'refused' | 'silence';

export interface Line {
  style: 'HTTP with a key' | 'HTTP with no key' | 'MCP';
  call(call: ReturnType<typeof callFor>, idempotencyKey: string, patienceMs: number): Promise<Heard>;
  follow(id: string, patienceMs: number): Promise<Heard>;
}

export function overHttp(stage: Stage, key: Client, keyed: boolean): Line {
  const prefer = 'wait=1';
  const hear = (reply: Awaited<ReturnType<Stage['ask']>>): Heard => {
    if (!reply || reply.body?.operation_id) return 'silence';
    if (reply.status < 300) return reply.body;
    return reply.body?.code === 'integration_not_connected' ? 'not_connected' : 'refused';
  };
  return {
    style: keyed ? 'HTTP with a key' : 'HTTP with no key',
    async call(call, idempotencyKey, patienceMs) {
      const headers = { prefer, ...(keyed && { 'idempotency-key': idempotencyKey }) };
      return hear(await stage.ask(key, 'POST', 'W/operations', call, headers, patienceMs));
    },
    follow: async (id, patienceMs) =>
      hear(await stage.ask(key, 'GET', `W/operations/${id}?seen=0`, undefined, { prefer }, patienceMs)),
  };
}

/** With the official client, in the 2026 revision or a 2025 one. */
export async function overMcp(stage: Stage, key: Client, modern: boolean): Promise<Line> {
  const mcp = new Mcp(
    { name: 'faults', version: '1' },
    modern ? { versionNegotiation: { mode: 'auto' } } : {},
  );
  await mcp.connect(
    new StreamableHTTPClientTransport(new URL('/mcp', stage.nextUrl()), {
      requestInit: { headers: { authorization: `Bearer ${key.token}` } },
      fetch: (_url, init) => fetch(new URL('/mcp', stage.nextUrl()), init),
    }),
  );
  async function use(name: string, input: Record<string, unknown>, timeout: number): Promise<Heard> {
    const result = await mcp.callTool({ name, arguments: input }, { timeout }).catch(() => undefined);
    const state = result?._meta?.[STATE] as { operation_id: string; status: string } | undefined;
    // A model cannot tell one error's words from another's.
    if (!state) return 'silence';
    return state.status === 'not_connected' ? state.status : { id: state.operation_id, status: state.status };
  }
  return {
    style: 'MCP',
    call: ({ assistant, action, input }, _key, patienceMs) =>
      use(`${assistant}__${action}`, input, patienceMs),
    follow: (id, patienceMs) => use('wait_for_operation', { operation_id: id }, patienceMs),
  };
}
