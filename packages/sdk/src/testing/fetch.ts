import type { FetchFrame } from '../contracts/channel.js';
import { readReply } from '../http.js';
import { toBase64 } from '../platform.js';
import type { Scope } from './globals.js';

const MAX_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];
const BODILESS = [204, 205, 304];

/** Reading a body takes a while. Without this, a later call with none would get ahead. */
const lastBegun = new WeakMap<Scope['exchange'], Promise<unknown>>();

/** The standard `fetch`, answered by a script. */
export async function scriptedFetch(
  exchange: Scope['exchange'],
  ...args: Parameters<typeof fetch>
): Promise<Response> {
  const request = new Request(...args);
  const beginning = Promise.resolve(lastBegun.get(exchange)).then(() => frameOf(request));
  lastBegun.set(
    exchange,
    beginning.catch(() => undefined),
  );
  let frame = await beginning;

  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    request.signal.throwIfAborted();
    const { status, headers, body, header } = await exchange(frame).then(readReply).catch(networkError);
    const location = REDIRECTS.includes(status) && request.redirect !== 'manual' && header('location');
    if (!location) {
      const isEmpty = BODILESS.includes(status) || frame.method === 'HEAD';
      const response = new Response(isEmpty ? null : body, {
        status,
        headers: headers.map((pair) => [...pair]),
      });
      return Object.defineProperties(response, {
        url: { value: frame.url },
        redirected: { value: redirects > 0 },
      });
    }
    if (request.redirect === 'error') networkError(new Error('unexpected redirect'));
    frame = redirected(frame, status, new URL(location, frame.url).href);
  }
  return networkError(new Error('too many redirects'));
}

async function frameOf(request: Request): Promise<FetchFrame> {
  const { method, url, headers } = request;
  const body = request.body ? toBase64(new Uint8Array(await request.arrayBuffer())) : undefined;
  return { type: 'fetch', method, url: url.replace(/#.*/, ''), headers: [...headers], body };
}

function redirected(frame: FetchFrame, status: number, url: string): FetchFrame {
  const becomesGet = status === 303 ? frame.method !== 'HEAD' : status < 303 && frame.method === 'POST';
  if (!becomesGet) return { ...frame, url };
  const headers = frame.headers.filter(([name]) => !name.startsWith('content-'));
  return { type: 'fetch', method: 'GET', url, headers };
}

function networkError(cause: Error): never {
  throw new TypeError(`fetch failed: ${cause.message}`, { cause });
}
