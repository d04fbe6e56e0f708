import type { paths, Problem } from '@tokenward/api';
import type { Diagnostic } from '@tokenward/contracts';
import createClient, { type Client } from 'openapi-fetch';

export type ProblemDocument = Problem & { url?: string; diagnostics?: Diagnostic[] };

export class ApiError extends Error {
  constructor(readonly problem: ProblemDocument) {
    super(problem.url ? `${problem.detail} ${problem.url}` : problem.detail);
  }
}

export const hasCode = (error: unknown, ...codes: Problem['code'][]): error is ApiError =>
  error instanceof ApiError && codes.includes(error.problem.code);

export type Api = Client<paths> & { url: string; isAgent: boolean };

/** A client of the public API. Each of its calls throws `ApiError` for a problem. */
export function connectTo(url: string, token?: string): Api {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const client = createClient<paths>({ baseUrl: url, headers, redirect: 'manual' });
  client.use({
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

/** The options that send bytes as they are. OpenAPI types such a body as a string. */
export function bytesOf(bytes?: Uint8Array) {
  return { body: '', bodySerializer: () => bytes, headers: { 'content-type': 'application/octet-stream' } };
}
