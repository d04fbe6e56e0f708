import type { Assistant, paths, Problem, Provider } from '@tokenward/api';
import type { Diagnostic } from '@tokenward/contracts';
import createClient, { type Client } from 'openapi-fetch';
import { Exit } from '../terminal.js';

export const W = '/v1/workspaces/{workspace}';
export const ASSISTANT = `${W}/assistants/{assistant}` as const;
export const INTEGRATION = `${ASSISTANT}/integrations/{provider}` as const;
export const OPERATION = `${W}/operations/{id}` as const;

export type ProblemDocument = Problem & { url?: string; diagnostics?: Diagnostic[]; operation?: string };

export class ApiError extends Error {
  constructor(readonly problem: ProblemDocument) {
    super(problem.url ? `${problem.detail} ${problem.url}` : problem.detail);
  }
}

export const hasCode = (error: unknown, ...codes: Problem['code'][]): error is ApiError =>
  error instanceof ApiError && codes.includes(error.problem.code);

/** For `.catch`. The server names a list's bad member by its place, and the person at a terminal knows it by its value. */
export const namingValue =
  (list: string, values: string[] = []) =>
  (error: unknown): never => {
    if (!hasCode(error, 'invalid_request')) throw error;
    const { problem } = error;
    const index = values.findIndex((_, index) => problem.pointer === `/${list}/${index}`);
    if (index < 0) throw error;
    const detail = problem.detail.replace(`${list}.${index}`, () => JSON.stringify(values[index]));
    throw new ApiError({ ...problem, detail });
  };

/** Every route's `{id}` is a UUID. To a name the server would say only that there is no such thing. */
function requireId(route: string, id: unknown): void {
  if (typeof id !== 'string' || /^[0-9a-f-]{36}$/i.test(id.trim())) return;
  const noun = /(\w+)\/\{id\}/.exec(route)?.[1];
  const list = noun === 'revocations' ? 'connections revocations' : `${noun} list`;
  throw new Exit(2, `${JSON.stringify(id)} is not an id. Give the one that \`tokenward ${list}\` shows.`);
}

export type Api = Client<paths> & { url: string; isAgent: boolean };

/** A client of the public API. Each of its calls throws `ApiError` for a problem. */
export function connectTo(url: string, token?: string): Api {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const client = createClient<paths>({ baseUrl: url, headers, redirect: 'manual' });
  client.use({
    onRequest({ params, schemaPath }) {
      // An empty segment, `.` or `..` would lead the URL to another route.
      const stray = Object.values(params.path ?? {}).find((value) => /^\.{0,2}$/.test(String(value)));
      if (stray !== undefined) throw new Exit(2, `${JSON.stringify(stray)} is not a name or an id.`);
      requireId(schemaPath, params.path?.id);
    },
    onError({ error }) {
      const { code, message } = Object((error as Error).cause) as NodeJS.ErrnoException;
      return new Error(
        `No Tokenward answers at ${url} (${code ?? message}). Start it with \`tokenward up\`, or set TOKENWARD_URL.`,
      );
    },
    async onResponse({ response }) {
      if (response.ok) return;
      const location = response.headers.get('location');
      if (location)
        throw new Error(`${url} redirects to ${location}. Set TOKENWARD_URL to Tokenward's own address.`);
      if (!response.headers.get('content-type')?.includes('problem+json'))
        throw new Error(`${url} answered HTTP ${response.status}.`);
      throw new ApiError((await response.json()) as ProblemDocument);
    },
  });
  return { ...client, url, isAgent: token?.startsWith('twk_') ?? false };
}

/** The body of a reply. A call that failed has thrown already. */
export async function dataOf<Data>(call: Promise<{ data?: Data }>): Promise<Data> {
  return (await call).data as Data;
}

export const readAssistant = (api: Api, path: { workspace: string }, assistant: string): Promise<Assistant> =>
  dataOf(api.GET(ASSISTANT, { params: { path: { ...path, assistant } } }));

export const readProvider = async (api: Api, id: string): Promise<Provider | undefined> =>
  (await dataOf(api.GET('/v1/providers'))).items.find((provider) => provider.id === id);

/** The options that send bytes as they are. OpenAPI types such a body as a string. */
export function bytesOf(bytes?: Uint8Array) {
  return { body: '', bodySerializer: () => bytes, headers: { 'content-type': 'application/octet-stream' } };
}
