import type { Client, Tool } from '@modelcontextprotocol/client';
import { type HeaderPairs, type Json, type JsonObject, LIMITS, MCP_OPENING } from '@tokenward/contracts';
import type { OutboundRequest, Reply } from '@tokenward/egress';
import { isTable, visible } from '@tokenward/schemas';
import { describeError, responseIn } from './answer.js';
import { headerOf, loadSdk, McpError, PRINTABLE, requestOf, type Send } from './http.js';

/** The id of every `tools/call`, so that the same call is the same bytes in any session. */
export const CALL_ID = 'call';

const MOST = { pages: 100, tools: 5_000, bytes: 32 * 2 ** 20, depth: 200 };
const SESSION_HEADER = 'mcp-session-id';
const UNKNOWN_METHOD = [400, 404, 405, 406, 422, 500, 501];
/** A request waits for a token and may be repeated after a 429, each under a limit of its own. */
const REQUEST_OPTIONS = { timeout: 4 * LIMITS.fetchTimeoutMs };
/** It is in the approved bytes, so it must not change with Tokenward's version. */
const CLIENT = { name: 'tokenward', version: '1' };

/**
 * The official client, with nothing let out but the handshake and the listing. It words a `tools/call` and never sends
 * one, so it cannot repeat one. It is shown only the responses to its own requests, so it answers nothing of the server's.
 */
export class Session {
  /** The headers that tie a request to this session. */
  headers: HeaderPairs = [];
  #client!: Client;
  /** The SDK wraps or swallows what `fetch` throws. */
  #failure: unknown;
  #page: Json[] = [];
  #bytes = 0;
  #call: OutboundRequest | undefined;

  private constructor(
    private readonly url: URL,
    private readonly send: Send,
  ) {}

  /** Runs `use` between the handshake and the session's end. */
  static async during<T>(url: string, send: Send, use: (session: Session) => Promise<T>): Promise<T> {
    const session = new Session(new URL(url), send);
    try {
      await session.#open();
      return await use(session);
    } finally {
      await session.#close();
    }
  }

  /** What the server says of itself. */
  get about(): { name?: string; instructions?: string } {
    const { name, title = name } = this.#client.getServerVersion() ?? {};
    return { name: title, instructions: this.#client.getInstructions() };
  }

  /** Each definition as the server wrote it, which may be malformed. */
  async tools(): Promise<JsonObject[]> {
    const tools: JsonObject[] = [];
    let cursor: string | undefined;
    for (let pages = 0; pages < MOST.pages; pages++) {
      const request = { method: 'tools/list', params: cursor ? { cursor } : {} } as const;
      cursor = (await this.#step(this.#client.request(request, REQUEST_OPTIONS))).nextCursor;
      if (tools.length + this.#page.length > MOST.tools)
        throw new McpError(`${this.url.host} lists more than ${MOST.tools} tools.`);
      tools.push(...this.#page.filter((item) => isTable(item)));
      if (!cursor) return tools;
    }
    throw new McpError(`${this.url.host} lists its tools on more than ${MOST.pages} pages.`);
  }

  /** The request that calls a tool, without {@link headers}. Nothing is sent. */
  async wordCall(tool: JsonObject, input: JsonObject): Promise<OutboundRequest> {
    // With no output schema, the SDK compiles nothing of the server's.
    const toolDefinition = { name: tool.name, inputSchema: tool.inputSchema } as Tool;
    this.#call = undefined;
    const ended: unknown = await this.#client
      .callTool({ name: toolDefinition.name, arguments: input }, { toolDefinition })
      .catch((error: unknown) => error);
    if (!this.#call) throw this.#explain(ended);
    return this.#call;
  }

  async #open(): Promise<void> {
    const sdk = await loadSdk();
    this.#client = new sdk.Client(CLIENT, {
      versionNegotiation: { mode: 'auto' },
      inputRequired: { autoFulfill: false },
    });
    const transport = new sdk.StreamableHTTPClientTransport(this.url, {
      fetch: (_url, init) => this.#fetch(requestOf(this.url, init)),
    });
    await this.#step(this.#client.connect(transport, REQUEST_OPTIONS));
  }

  async #close(): Promise<void> {
    const version = this.#client?.getNegotiatedProtocolVersion();
    await this.#client?.close();
    if (this.headers.length === 0) return;
    const headers: HeaderPairs = [...this.headers];
    if (version) headers.push(['mcp-protocol-version', version]);
    // A server need not allow it, and forgets the session by itself in time.
    await this.send({ method: 'DELETE', url: this.url, headers, body: undefined }).catch(() => undefined);
  }

  async #step<T>(step: Promise<T>): Promise<T> {
    const value = await step.catch((error: unknown) => Promise.reject(this.#failure ?? this.#explain(error)));
    this.#failure = undefined;
    return value;
  }

  #explain(error: unknown): McpError {
    const said = visible(String(error instanceof Error ? error.message : error).replace(/\s+/g, ' '), 300);
    return new McpError(`${this.url.host} does not answer as an MCP server does: ${said}`);
  }

  async #fetch(request: OutboundRequest): Promise<Response> {
    const message: JsonObject = request.body ? JSON.parse(Buffer.from(request.body).toString()) : {};
    if (message.method === 'tools/call') {
      const headers = request.headers.filter(([name]) => name !== SESSION_HEADER);
      this.#call = { ...request, headers, body: Buffer.from(JSON.stringify({ ...message, id: CALL_ID })) };
    }
    if (!MCP_OPENING.includes(String(message.method))) return new Response(null, { status: 405 });
    try {
      this.#failure = undefined;
      return this.#take(message, await this.send(request));
    } catch (error) {
      throw (this.#failure = error);
    }
  }

  #take({ method, id = null }: JsonObject, reply: Reply): Response {
    const { status } = reply;
    const { host } = this.url;
    if ((this.#bytes += reply.body.length) > MOST.bytes)
      throw new McpError(`The tools of ${host} come to more than ${MOST.bytes / 2 ** 20} MiB.`);
    if (id === null && status < 300) return new Response(null, { status: 202 });

    const response = responseIn(reply, id);
    if (!response || !isTable(response.result) || status >= 300) {
      const isUnknownProbe =
        method === 'server/discover' && (status < 300 || UNKNOWN_METHOD.includes(status));
      // Older servers refuse the probe in many ways, and the SDK then shakes hands as they expect.
      if (isUnknownProbe) return Response.json(response ?? {}, { status: 400 });
      throw new McpError(`Asked for ${String(method)}, ${host} ${describeError(reply, id)}.`, status);
    }
    if (nestsOver(response.result, MOST.depth))
      throw new McpError(`The answer of ${host} nests over ${MOST.depth} levels deep.`);

    const session = method === 'initialize' && headerOf(reply, SESSION_HEADER);
    if (session && PRINTABLE.test(session)) this.headers = [[SESSION_HEADER, session]];
    const { tools } = response.result;
    if (method === 'tools/list' && Array.isArray(tools)) {
      // The SDK would refuse a whole page for one malformed tool.
      this.#page = tools;
      response.result.tools = [];
    }
    return Response.json(response, { headers: this.headers });
  }
}

const nestsOver = (value: Json, levels: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (levels === 0 || Object.values(value).some((member) => nestsOver(member, levels - 1)));
