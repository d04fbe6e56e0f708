import { packProject, readProject } from '@tokenward/archive';
import { inRepo } from './processes.js';

export type Files = Record<string, string | Uint8Array>;

/** One of tests/assistants, with some files edited or added. */
export async function project(
  name: string,
  edits: Record<string, string | ((text: string) => string)> = {},
): Promise<Files> {
  const read = await readProject(inRepo(`tests/assistants/${name}`));
  if (!read.ok) throw new Error(JSON.stringify(read.diagnostics));
  const files: Files = Object.fromEntries(read.value);
  for (const [path, edit] of Object.entries(edits)) {
    files[path] = typeof edit === 'string' ? edit : edit(Buffer.from(files[path]!).toString());
  }
  return files;
}

export const packed = (files: Files) =>
  packProject(new Map(Object.entries(files).map(([path, data]) => [path, Buffer.from(data)])));

/** Calls the API as one caller. A path that starts with `W` is under the workspace. */
export class Client {
  /** Every reply that any client has had, for tests that look for leaks. */
  static readonly replies: string[] = [];

  constructor(
    readonly url: string,
    readonly token?: string,
    readonly workspace = 'default',
  ) {}

  in(workspace: string) {
    return new Client(this.url, this.token, workspace);
  }

  async send(
    method: string,
    path: string,
    body?: unknown,
    headers: Record<string, string> = {},
    signal?: AbortSignal,
  ) {
    const bytes = body instanceof Uint8Array;
    const response = await fetch(new URL(path.replace(/^W/, `/v1/workspaces/${this.workspace}`), this.url), {
      method,
      redirect: 'manual',
      signal,
      headers: {
        ...(this.token && { authorization: `Bearer ${this.token}` }),
        ...(body !== undefined && { 'content-type': bytes ? 'application/gzip' : 'application/json' }),
        ...headers,
      },
      body: bytes ? body : JSON.stringify(body),
    });
    // The inbox's stream does not end by itself.
    const text =
      response.ok && path.endsWith('/inbox') ? String(await response.body?.cancel()) : await response.text();
    Client.replies.push(JSON.stringify([...response.headers]) + text);
    const json = /[/+]json\b/.test(response.headers.get('content-type') ?? '');
    return {
      status: response.status,
      headers: response.headers,
      text,
      body: json ? JSON.parse(text) : undefined,
    };
  }

  /** The body of a request that must succeed. */
  async ok(...request: Parameters<Client['send']>) {
    const reply = await this.send(...request);
    if (reply.status >= 400) throw new Error(`${request[0]} ${request[1]}: ${reply.text}`);
    return reply.body;
  }

  /** The status and code of a request that should be refused. */
  async refusal(...request: Parameters<Client['send']>) {
    const { status, body } = await this.send(...request);
    return `${status} ${body?.code}`;
  }

  /** Calls `assistant/action` and waits. */
  call(name: string, input: object, headers: Record<string, string> = {}) {
    const [assistant, action] = name.split('/');
    return this.ok('POST', 'W/operations', { assistant, action, input }, { prefer: 'wait=50', ...headers });
  }

  /** Until it has ended or waits for a person. */
  wait(id: string) {
    return this.ok('GET', `W/operations/${id}?seen=0`, undefined, { prefer: 'wait=50' });
  }

  /** Sends a response to the operation's request, and waits. */
  respond(operation: { id: string; request: { fingerprint: string } }, answer: object) {
    const body = { fingerprint: operation.request.fingerprint, ...answer };
    return this.send('POST', `W/operations/${operation.id}/response`, body, { prefer: 'wait=50' });
  }

  async events(id: string): Promise<{ type: string; details: Record<string, unknown> }[]> {
    return (await this.ok('GET', `W/audit?operation=${id}`)).items;
  }

  async install(files: Files, query = '') {
    return this.send('POST', `W/assistants${query}`, await packed(files));
  }

  async newKey(terms: object = {}) {
    return new Client(
      this.url,
      (await this.ok('POST', 'W/keys', { name: 'Test agent', ...terms })).key,
      this.workspace,
    );
  }
}
