import { Body, takeContent } from './body.js';
import { AbortSignal } from './events.js';
import { Headers, type HeadersInit } from './headers.js';

export interface RequestInit {
  method?: string;
  headers?: HeadersInit;
  body?: unknown;
  redirect?: string;
  signal?: AbortSignal | null;
  duplex?: string;
  integrity?: string;
}

const USUAL_METHOD = /^(delete|get|head|options|patch|post|put)$/i;

export class Request extends Body {
  readonly #facts: { url: string; method: string; redirect: string; signal: AbortSignal };

  constructor(input: unknown, given?: RequestInit | Request | null) {
    const from = input instanceof Request ? input : undefined;
    const init = given ?? {};
    const { href, username, password } = new URL(from?.url ?? String(input));
    if (username || password) throw new TypeError('a URL must not hold a name or a password');
    if ((init as RequestInit).integrity) throw new TypeError('the sandbox does not check `integrity`');
    const written = String(init.method ?? from?.method ?? 'GET');
    const method = USUAL_METHOD.test(written) ? written.toUpperCase() : written;
    const body =
      (init instanceof Request ? takeContent(init) : init.body) ?? (from && takeContent(from)) ?? null;
    if (body !== null && (method === 'GET' || method === 'HEAD'))
      throw new TypeError(`a ${method} has no body`);
    super(body, new Headers(init.headers ?? from?.headers));

    // Libraries learn that a body may be a stream from this member's being read.
    void init.duplex;
    const signal = (init.signal === undefined ? from?.signal : init.signal) ?? new AbortSignal();
    this.#facts = { url: href, method, redirect: init.redirect ?? from?.redirect ?? 'follow', signal };
  }

  get url(): string {
    return this.#facts.url;
  }

  get method(): string {
    return this.#facts.method;
  }

  get redirect(): string {
    return this.#facts.redirect;
  }

  get signal(): AbortSignal {
    return this.#facts.signal;
  }

  get duplex(): string {
    return 'half';
  }

  clone(): Request {
    return new Request(this.url, {
      ...this.#facts,
      headers: this.headers,
      body: takeContent(this, 'shared'),
    });
  }
}
