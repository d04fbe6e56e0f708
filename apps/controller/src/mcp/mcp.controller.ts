import { toNodeHandler } from '@modelcontextprotocol/node';
import { type AuthInfo, createMcpHandler, Server, type ServerContext } from '@modelcontextprotocol/server';
import { Controller, Req, Res } from '@nestjs/common';
import { Log, Problem } from '@tokenward/service';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Assistants } from '../assistants/assistants.service.js';
import { callable } from '../assistants/views.js';
import { type AgentCaller, From, Route } from '../platform/http/index.js';
import { Settings } from '../platform/settings.js';
import { VERSION } from '../platform/version.js';
import { ToolCalls } from './tool-calls.service.js';
import { instructionsFor, toolOf, WAIT_TOOL } from './tools.js';

const GREETINGS = ['initialize', 'server/discover'];

type Exchange = { caller: AgentCaller; greets: boolean };

/** Stateless MCP, for clients of both the 2025 and the 2026 revisions: each request gets a server of its own. */
@Controller()
export class McpController {
  readonly #handler = toNodeHandler(
    createMcpHandler(({ authInfo }) => this.#serverFor(authInfo?.extra as Exchange)),
  );

  constructor(
    private readonly settings: Settings,
    private readonly log: Log,
    private readonly assistants: Assistants,
    private readonly toolCalls: ToolCalls,
  ) {}

  @Route('POST /mcp', 'mcp.call', { summary: 'MCP over Streamable HTTP' })
  async post(
    @From() caller: AgentCaller,
    @Req() request: FastifyRequest<{ Body?: { method?: string } }>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    // MCP asks for this check, against DNS rebinding.
    const { origin = this.settings.publicUrl } = request.headers;
    if (origin !== this.settings.publicUrl)
      throw new Problem('forbidden', 'The request came from another site.');
    const extra: Exchange = { caller, greets: GREETINGS.includes(request.body?.method ?? '') };
    const auth: AuthInfo = { token: '', clientId: caller.id, scopes: [], extra };
    await this.#handler(Object.assign(request.raw, { auth }), reply.hijack().raw, request.body);
  }

  @Route('GET /mcp', 'mcp.call', { summary: 'There is no event stream', status: 405 })
  get(@Res({ passthrough: true }) reply: FastifyReply): void {
    reply.header('allow', 'POST');
  }

  async #serverFor({ caller, greets }: Exchange): Promise<Server> {
    const instructions = greets
      ? instructionsFor(await this.assistants.all(caller.workspace), caller, this.settings.publicUrl)
      : undefined;
    const server = new Server(
      { name: 'tokenward', version: VERSION },
      { capabilities: { tools: {} }, instructions },
    );

    server.setRequestHandler('tools/list', async () => {
      const releases = await this.assistants.all(caller.workspace).catch(this.#hide);
      return {
        tools: [
          ...releases.flatMap((release) =>
            callable(release, caller).map((action) => toolOf(release, action)),
          ),
          WAIT_TOOL,
        ],
      };
    });
    server.setRequestHandler('tools/call', ({ params }, context) =>
      this.toolCalls
        .call({
          caller,
          name: params.name,
          input: params.arguments ?? {},
          began: Date.now(),
          ...conversationOf(context),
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

function conversationOf({ mcpReq }: ServerContext) {
  const state = mcpReq.requestState<unknown>();
  const opened = (mcpReq.inputResponses?.person as { action?: string } | undefined)?.action === 'accept';
  // Only 2026 clients say with each request what they can do.
  const capabilities = (mcpReq.envelope as Record<string, { elicitation?: { url?: object } }> | undefined)?.[
    'io.modelcontextprotocol/clientCapabilities'
  ];
  return {
    elicits: Boolean(capabilities?.elicitation?.url),
    resumed: typeof state === 'string' ? { state, opened } : undefined,
    signal: mcpReq.signal,
  };
}
