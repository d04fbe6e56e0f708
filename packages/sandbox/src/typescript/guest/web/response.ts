import { Body, takeContent } from './body.js';
import { Headers, type HeadersInit } from './headers.js';

interface ResponseInit {
  status?: number;
  statusText?: string;
  headers?: HeadersInit;
}

interface Origin {
  url: string;
  redirected: boolean;
  type: string;
}

export const hasNoBody = (status: number): boolean => [204, 205, 304].includes(status);

/** Marks a response as one that `fetch` got. */
export let withOrigin: (response: Response, origin: Origin) => Response;

export class Response extends Body {
  readonly #status: number;
  readonly #statusText: string;
  #origin: Origin = { url: '', redirected: false, type: 'default' };

  static {
    withOrigin = (response, origin) => ((response.#origin = origin), response);
  }

  static json(value: unknown, init?: ResponseInit): Response {
    const headers = new Headers(init?.headers);
    if (!headers.has('content-type')) headers.set('content-type', 'application/json');
    const json = JSON.stringify(value) as string | undefined;
    if (json === undefined) throw new TypeError('JSON cannot state this value');
    return new Response(json, { ...init, headers });
  }

  constructor(body: unknown = null, init?: ResponseInit | null) {
    const status = Number(init?.status ?? 200);
    if (!(status >= 200 && status <= 999)) throw new RangeError(`${status} is not a response's status`);
    if (body !== null && hasNoBody(status)) throw new TypeError(`a ${status} has no body`);
    super(body, new Headers(init?.headers));
    [this.#status, this.#statusText] = [status, init?.statusText ?? ''];
  }

  get status(): number {
    return this.#status;
  }

  get statusText(): string {
    return this.#statusText;
  }

  get ok(): boolean {
    return this.#status < 300;
  }

  get url(): string {
    return this.#origin.url;
  }

  get redirected(): boolean {
    return this.#origin.redirected;
  }

  get type(): string {
    return this.#origin.type;
  }

  clone(): Response {
    return withOrigin(new Response(takeContent(this, 'shared'), this), this.#origin);
  }
}
