import {
  type AuthInfo,
  createMcpHandler,
  isLegacyRequest,
  type McpHandlerRequestOptions,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { isTable, mendSlips } from '@tokenward/schemas';
import accepts from 'accepts';
import type { FastifyReply, FastifyRequest } from 'fastify';

const EVENT_STREAM = 'text/event-stream';

const serverOf = (authInfo?: AuthInfo): Server => authInfo?.extra?.server as Server;
const bothEras = createMcpHandler(({ authInfo }) => serverOf(authInfo));

/**
 * Answers one request. The SDK's adapter for Node is not used: it turns the parsed body into a stream again, and sends
 * JSON in chunks, which together cost more than the SDK's own work.
 */
export async function serve(server: Server, request: FastifyRequest, reply: FastifyReply): Promise<void> {
  const mayStream = [accepts(request.raw).types()].flat().includes(EVENT_STREAM);
  // The SDK refuses an `Accept` that lacks either of its types, so the choice is made here.
  request.headers.accept = `application/json, ${EVENT_STREAM}`;
  const hungUp = new AbortController();
  reply.raw.once('close', () => reply.raw.writableEnded || hungUp.abort());
  if (reply.raw.destroyed) hungUp.abort();
  const headers = Object.entries(request.headers).map(([name, value]): [string, string] => [
    name,
    String(value),
  ]);
  const bodiless = new Request('http://localhost/mcp', { method: 'POST', headers, signal: hungUp.signal });
  const options = {
    authInfo: { token: '', clientId: '', scopes: [], extra: { server } },
    parsedBody: Array.isArray(request.body) ? request.body.map(tidy) : tidy(request.body),
  };

  const response = await (mayStream ? bothEras.fetch(bodiless, options) : answerInJson(bodiless, options));
  const streams = response.headers.get('content-type')?.startsWith(EVENT_STREAM);
  reply.status(response.status).headers(Object.fromEntries(response.headers));
  await reply.send(streams ? response.body : Buffer.from(await response.arrayBuffer()));
}

/** The SDK's own handler answers a 2025 request only with a stream. */
async function answerInJson(request: Request, options?: McpHandlerRequestOptions): Promise<Response> {
  if (!(await isLegacyRequest(request, options?.parsedBody))) return bothEras.fetch(request, options);
  const server = serverOf(options?.authInfo);
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  return transport.handleRequest(request, options).finally(() => server.close());
}

/** Many serializers write null for what is absent, and model APIs give a call's arguments as text. */
function tidy(message: unknown): unknown {
  if (!isTable(message) || !('method' in message)) return message;
  const { params, ...rest } = message;
  if (!isTable(params)) return params === null ? rest : message;
  const members = Object.entries({ ...params, arguments: argumentsOf(params.arguments) });
  return { ...rest, params: Object.fromEntries(members.filter(([, value]) => value !== null)) };
}

function argumentsOf(given: unknown = null): unknown {
  // PHP and Lua write an empty object as a list.
  if (given === '' || (Array.isArray(given) && given.length === 0)) return null;
  if (typeof given !== 'string') return given;
  const mended = mendSlips({ type: 'object', additionalProperties: {} }, given);
  return mended.ok ? mended.value : given;
}
