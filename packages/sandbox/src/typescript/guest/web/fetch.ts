import { type Context, FetchError, type Method, type Response as Reply } from '@tokenward/sdk';
import { readAll, takeContent } from './body.js';
import type { AbortSignal } from './events.js';
import { Headers } from './headers.js';
import { Request, type RequestInit } from './request.js';
import { hasNoBody, Response, withOrigin } from './response.js';

/** Node's table, which `build-guest.ts` puts here. */
declare const __STATUS_CODES__: Record<number, string | undefined>;
export const STATUS_CODES = __STATUS_CODES__;

const MAX_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];
const ABOUT_THE_BODY = ['content-encoding', 'content-language', 'content-location', 'content-type'];
const FOR_ONE_ORIGIN = ['authorization', 'cookie', 'proxy-authorization'];

let context: Context | undefined;

export function connect(ctx: Context): void {
  context = ctx;
}

/** One call through Team, under every rule. */
export async function exchange(
  method: string,
  url: string,
  headers: Iterable<[string, string]>,
  body?: Uint8Array,
): Promise<Reply> {
  if (!context) throw new TypeError('a call can be made only once the Action runs, and not at import');
  return context.fetch(method as Method, url, { headers, body: body?.length ? body : undefined });
}

/** An abort stops the wait. A call that has begun still goes through. */
function unlessAborted<T>(signal: AbortSignal, begin: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const onAbort = () => reject(signal.reason);
    if (signal.aborted) return onAbort();
    signal.addEventListener('abort', onAbort);
    void begin()
      .then(resolve, (cause: unknown) =>
        reject(
          cause instanceof FetchError ? new TypeError(`fetch failed: ${cause.message}`, { cause }) : cause,
        ),
      )
      .then(() => signal.removeEventListener('abort', onAbort));
  });
}

export async function fetch(input: unknown, init?: RequestInit): Promise<Response> {
  const request = new Request(input, init);
  const content = takeContent(request);
  const headers = new Headers(request.headers);
  let { method, url } = request;
  let body = content === null ? undefined : content instanceof Uint8Array ? content : await readAll(content);

  for (let redirects = 0; ; redirects++) {
    url = url.replace(/#.*/s, '');
    if (!/^https?:/.test(url)) throw new TypeError('fetch failed: the sandbox fetches only https: URLs');
    const reply = await unlessAborted(request.signal, () => exchange(method, url, headers, body));
    const { status } = reply;
    const location = REDIRECTS.includes(status) && request.redirect !== 'manual' && reply.header('location');
    if (!location) {
      const given = method === 'HEAD' || hasNoBody(status) ? null : reply.body;
      const response = new Response(given, {
        status,
        statusText: STATUS_CODES[status],
        headers: reply.headers,
      });
      return withOrigin(response, { url, redirected: redirects > 0, type: 'basic' });
    }

    if (request.redirect === 'error') throw new TypeError('fetch failed: the reply is a redirect');
    if (redirects === MAX_REDIRECTS) throw new TypeError('fetch failed: there are too many redirects');
    const next = new URL(location, url);
    if (next.origin !== new URL(url).origin) FOR_ONE_ORIGIN.forEach((name) => headers.delete(name));
    if (status === 303 ? method !== 'HEAD' : status < 303 && method === 'POST') {
      [method, body] = ['GET', undefined];
      ABOUT_THE_BODY.forEach((name) => headers.delete(name));
    }
    url = next.href;
  }
}
