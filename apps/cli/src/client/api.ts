import type { Diagnostic } from '@tokenward/contracts';

export interface ProblemDocument {
  status: number;
  code: string;
  detail: string;
  url?: string;
  diagnostics?: Diagnostic[];
  [member: string]: unknown;
}

export class ApiError extends Error {
  constructor(readonly problem: ProblemDocument) {
    super(problem.url ? `${problem.detail} ${problem.url}` : problem.detail);
  }
}

/** A caller of the public API. */
export class Api {
  constructor(
    readonly url: string,
    private readonly token?: string,
  ) {}

  /** Bytes are sent as they are, and any other body as JSON. Throws `ApiError` for a problem. */
  async send(
    method: string,
    path: string,
    body?: unknown,
    headers: Record<string, string> = {},
  ): Promise<Response> {
    const bytes = body instanceof Uint8Array;
    const response = await fetch(new URL(path, this.url), {
      method,
      redirect: 'manual',
      headers: {
        ...(this.token && { authorization: `Bearer ${this.token}` }),
        ...(body !== undefined && {
          'content-type': bytes ? 'application/octet-stream' : 'application/json',
        }),
        ...headers,
      },
      body: bytes ? body : JSON.stringify(body),
    }).catch(({ cause }: { cause?: NodeJS.ErrnoException }) => {
      throw new Error(
        `No Tokenward answers at ${this.url} (${cause?.code ?? cause?.message}). Start it with \`tokenward up\`, or set TOKENWARD_URL.`,
      );
    });
    if (response.ok) return response;
    const location = response.headers.get('location');
    if (location)
      throw new Error(`${this.url} redirects to ${location}. Set TOKENWARD_URL to Tokenward's own address.`);
    if (!response.headers.get('content-type')?.includes('problem+json'))
      throw new Error(`${this.url} answered HTTP ${response.status}.`);
    throw new ApiError((await response.json()) as ProblemDocument);
  }

  get isAgent(): boolean {
    return this.token?.startsWith('twk_') ?? false;
  }

  async json<Reply>(...request: Parameters<Api['send']>): Promise<Reply> {
    return (await (await this.send(...request)).json()) as Reply;
  }
}
