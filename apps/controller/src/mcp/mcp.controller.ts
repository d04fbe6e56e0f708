import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { Controller, Req, Res } from '@nestjs/common';
import { Log, Problem } from '@tokenward/service';
import type { FastifyReply, FastifyRequest } from 'fastify';
import Type from 'typebox';
import { Assistants } from '../assistants/assistants.service.js';
import { type AgentCaller, From, Route } from '../platform/http/index.js';
import { Settings } from '../platform/settings.js';
import { VERSION } from '../platform/version.js';
import { instructionsFor } from './guidance.js';
import { holdMsFor } from './patience.js';
import { ToolCalls } from './tool-calls.service.js';
import { type Listing, LISTINGS, toolsFor } from './tools.js';
import { serve } from './transport.js';

const GREETINGS = ['initialize', 'server/discover'];

// Open, as some clients add parameters of their own.
const McpQuery = Type.Object({
  tools: Type.Optional(
    Type.Enum([...LISTINGS], {
      description:
        'List `all` Actions, or three `search` tools in their place. By default a key that reaches more than 128 searches.',
    }),
  ),
});

type McpRequest = FastifyRequest<{ Body?: { method?: string }; Querystring: { tools?: Listing } }>;

/** What a 2026 client says of itself with each request. A 2025 one says it only in its greeting. */
interface Envelope {
  [CLIENT_CAPABILITIES_META_KEY]?: { elicitation?: { url?: object } };
  [CLIENT_INFO_META_KEY]?: { name?: string };
}

/** Stateless MCP, for clients of both the 2025 and the 2026 revisions: each request gets a server of its own. */
@Controller()
export class McpController {
  constructor(
    private readonly settings: Settings,
    private readonly log: Log,
    private readonly assistants: Assistants,
    private readonly toolCalls: ToolCalls,
  ) {}

  @Route('POST /mcp', 'mcp.call', { summary: 'MCP over Streamable HTTP', query: McpQuery })
  async post(
    @From() caller: AgentCaller,
    @Req() request: McpRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    // MCP asks for this check, against DNS rebinding.
    const { origin = this.settings.publicUrl } = request.headers;
    if (origin !== this.settings.publicUrl)
      throw new Problem('forbidden', 'The request came from another site.');
    const server = await this.#serverFor(caller, request, Date.now() - reply.elapsedTime);
    await serve(server, request, reply);
  }

  @Route('GET /mcp', 'mcp.call', { summary: 'There is no event stream', status: 405 })
  get(@Res({ passthrough: true }) reply: FastifyReply): void {
    reply.header('allow', 'POST');
  }

  async #serverFor(
    caller: AgentCaller,
    { body, headers, query }: McpRequest,
    began: number,
  ): Promise<Server> {
    const instructions = GREETINGS.includes(body?.method ?? '')
      ? instructionsFor(await this.assistants.all(caller.workspace), caller, this.settings.publicUrl)
      : undefined;
    const server = new Server(
      { name: 'tokenward', version: VERSION },
      { capabilities: { tools: {} }, instructions },
    );

    server.setRequestHandler('tools/list', async () => {
      const releases = await this.assistants.all(caller.workspace).catch(this.#hide);
      return { tools: toolsFor(releases, caller, query.tools) };
    });
    server.setRequestHandler('tools/call', ({ params }, context) =>
      this.toolCalls
        .call({
          caller,
          name: params.name,
          input: params.arguments ?? {},
          began,
          ...conversationOf(context, headers),
        })
        .catch(this.#hide),
    );
    return server;
  }

  /** The SDK would pass an error's message on to the client. */
  readonly #hide = (err: unknown): never => {
    this.log.error({ err }, 'An MCP request failed.');
    throw new Error('Something went wrong. The log has the details.');
  };
}

function conversationOf({ mcpReq }: ServerContext, headers: McpRequest['headers']) {
  const state = mcpReq.requestState<unknown>();
  const opened = (mcpReq.inputResponses?.person as { action?: string } | undefined)?.action === 'accept';
  const envelope: Envelope = mcpReq.envelope ?? {};
  return {
    elicits: Boolean(envelope[CLIENT_CAPABILITIES_META_KEY]?.elicitation?.url),
    holdMs: holdMsFor(headers, envelope[CLIENT_INFO_META_KEY]?.name),
    resumed: typeof state === 'string' ? { state, opened } : undefined,
    signal: mcpReq.signal,
  };
}
