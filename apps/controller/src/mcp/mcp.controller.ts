import { type AuthInfo, createMcpHandler, Server, type ServerContext } from '@modelcontextprotocol/server';
import { Controller, Req, Res } from '@nestjs/common';
import { Log } from '@tokenward/service';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Assistants } from '../assistants/assistants.js';
import { type AgentCaller, From } from '../http/caller.js';
import { Route } from '../http/route.js';
import { Settings } from '../settings.js';
import { ToolCalls } from './tool-calls.js';
import { callable, instructionsFor, toolOf, WAIT_TOOL } from './tools.js';
import { sendResponse, webRequest } from './web.js';

const GREETINGS = ['initialize', 'server/discover'];

type Exchange = { caller: AgentCaller; greets: boolean };

/** Stateless MCP, for clients of both the 2025 and the 2026 revisions: each request gets a server of its own. */
@Controller()
export class McpController {
  readonly #handler = createMcpHandler(({ authInfo }) => this.#serverFor(authInfo?.extra as Exchange));

  constructor(
    private readonly settings: Settings,
    private readonly log: Log,
    private readonly assistants: Assistants,
    private readonly toolCalls: ToolCalls,
  ) {}

  @Route('POST', '/mcp', { who: 'agent', summary: 'MCP over Streamable HTTP' })
  async post(
    @From() caller: AgentCaller,
    @Req() request: FastifyRequest<{ Body?: { method?: string } }>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const extra: Exchange = { caller, greets: GREETINGS.includes(request.body?.method ?? '') };
    const authInfo: AuthInfo = { token: '', clientId: caller.id, scopes: [], extra };
    const incoming = webRequest(request, reply, `${this.settings.publicUrl}/mcp`);
    await sendResponse(reply, await this.#handler.fetch(incoming, { authInfo, parsedBody: request.body }));
  }

  @Route('GET', '/mcp', { who: 'agent', summary: 'There is no event stream', status: 405 })
  get(@Res({ passthrough: true }) reply: FastifyReply): void {
    reply.header('allow', 'POST');
  }

  async #serverFor({ caller, greets }: Exchange): Promise<Server> {
    const instructions = greets
      ? instructionsFor(await this.assistants.all(caller.workspace), caller, this.settings.publicUrl)
      : undefined;
    const server = new Server(
      { name: 'tokenward', version: '1' },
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
