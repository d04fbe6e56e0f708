import { lookup as dnsLookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { ATTEMPT_LIMITS, HTTP_METHODS, LIMITS, type HeaderPairs } from '@tokenward/contracts';
import { Agent, Pool, ProxyAgent, type Dispatcher } from 'undici';
import { checkedLookup, isCompanyAddress, isPublicAddress, type Resolver } from './address.js';
import { decodeReply } from './decode.js';
import { EgressError } from './error.js';
import { exchange, type Pace } from './exchange.js';
import type { OutboundRequest, Reply } from './messages.js';

const USER_AGENT = 'tokenward';
const USUAL_REPLY_BYTES = ATTEMPT_LIMITS[1].responseBodyBytes;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const BODILESS_STATUSES = [204, 205, 304];

export interface GuardedClientOptions {
  /** The value of `HTTPS_PROXY`. The proxy then resolves each host, and keeping private ones out is its job. */
  proxy?: string;
  /** TLS's own option: the certificates to trust instead of Node's. */
  ca?: string;
  lookup?: Resolver;
  /** Each `host` or `host:port` that may have that port, and resolve to a private address. */
  privateHosts?: readonly string[];
}

export interface FetchInit {
  method: string;
  headers: Record<string, string>;
  body?: URLSearchParams | string;
  /** The time limit. */
  signal?: AbortSignal;
}

/** Calls public hosts, and the operator's own, over verified TLS. It follows no redirect, never retries, and throws only {@link EgressError}. */
export class GuardedClient {
  readonly #dispatcher: Dispatcher;
  readonly privateHosts: readonly string[];

  constructor({
    proxy,
    ca,
    lookup = (host) => dnsLookup(host, { all: true }),
    privateHosts = [],
  }: GuardedClientOptions = {}) {
    this.privateHosts = privateHosts;
    // Stated, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn it off.
    const tls = { ca, rejectUnauthorized: true };
    this.#dispatcher = proxy
      ? new ProxyAgent({
          uri: checkProxy(proxy),
          requestTls: tls,
          proxyTls: tls,
          clientFactory: (origin, options) =>
            new Pool(origin, { ...options, headersTimeout: LIMITS.fetchTimeoutMs }),
        })
      : new Agent({
          factory(origin, options) {
            const isAllowed = privateHosts.includes(new URL(origin).host)
              ? isCompanyAddress
              : isPublicAddress;
            return new Pool(origin, {
              ...options,
              connect: { ...tls, lookup: checkedLookup(lookup, isAllowed) },
            });
          },
        });
  }

  /** Nothing is written once `timeoutMs` has passed. */
  async send(
    request: OutboundRequest,
    timeoutMs: number,
    mostBytes = USUAL_REPLY_BYTES,
    pace?: Pace,
  ): Promise<Reply> {
    const reply = await exchange(
      this.#dispatcher,
      prepare(request, this.privateHosts),
      timeoutMs,
      mostBytes,
      { pace },
    );
    return decodeReply(reply, mostBytes, pace);
  }

  /** The same guards with fetch's signature. An aborted `signal` counts as `timed_out`. */
  async fetch(url: string, init: FetchInit): Promise<Response> {
    const request = prepare(fromFetch(url, init), this.privateHosts);
    const timeoutMs = init.signal ? LONGEST_TIMER_MS : LIMITS.fetchTimeoutMs;
    const reply = await decodeReply(
      await exchange(this.#dispatcher, request, timeoutMs, USUAL_REPLY_BYTES, { signal: init.signal }),
      USUAL_REPLY_BYTES,
    );
    try {
      return new Response(BODILESS_STATUSES.includes(reply.status) ? null : reply.body, reply);
    } catch {
      throw new EgressError('bad_reply', true);
    }
  }

  /** Ends every connection. Calls still under way fail. */
  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }
}

/** The URL can hold a password, which the error of `new URL` would carry. */
function checkProxy(proxy: string): string {
  if (/^https?:\/\//i.test(proxy) && URL.canParse(proxy)) return proxy;
  throw new Error('HTTPS_PROXY must be an http or https URL.');
}

function prepare(
  { method, url, headers, body }: OutboundRequest,
  privateHosts: readonly string[],
): Dispatcher.DispatchOptions {
  const oddPort = url.port && !privateHosts.includes(url.host);
  if (url.protocol !== 'https:' || oddPort || url.username || url.password) {
    throw new EgressError('bad_request', false);
  }
  // A socket looks up only names, so an address has to be checked here.
  const host = url.hostname.replace(/^\[|\]$/g, '');
  if (isIP(host) && !isPublicAddress(host)) throw new EgressError('address_not_public', false);

  return { origin: url.origin, path: url.pathname + url.search, method, headers: wireHeaders(headers), body };
}

/** Joins repeated names, of which `ProxyAgent` would keep only the last. */
function wireHeaders(pairs: HeaderPairs): Record<string, string> {
  try {
    return {
      'user-agent': USER_AGENT,
      ...Object.fromEntries(new Headers(pairs)),
      'accept-encoding': 'identity',
    };
  } catch {
    throw new EgressError('bad_request', false);
  }
}

function fromFetch(url: string, init: FetchInit): OutboundRequest {
  const method = HTTP_METHODS.find((known) => known === init.method);
  if (!method || !URL.canParse(url)) throw new EgressError('bad_request', false);
  const headers = Object.entries(init.headers);
  if (
    init.body instanceof URLSearchParams &&
    !headers.some(([name]) => name.toLowerCase() === 'content-type')
  ) {
    headers.push(['content-type', 'application/x-www-form-urlencoded']);
  }
  return { method, url: new URL(url), headers, body: init.body ? Buffer.from(String(init.body)) : undefined };
}
