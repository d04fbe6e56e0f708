import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { RefusedError, UnavailableError } from './errors.js';
import type { Problem } from './shapes.js';

/** Under the minute after which many proxies drop a silent connection. */
const HOLD_SECONDS = 50;
const TIMEOUT_MS = (HOLD_SECONDS + 25) * 1000;
const LONGEST_RETRY_AFTER_SECONDS = 60;
const BACKOFF = { minTimeout: 250, maxTimeout: 15_000, randomize: true };

export interface HttpRequest {
  method: 'GET' | 'POST';
  path: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  /** Asks the server to hold the reply until there is news. */
  hold?: boolean;
  signal?: AbortSignal;
  /** Called for each try that may have taken effect although it failed. */
  onUnavailable?: () => void;
}

/** Sends requests with the key, and again after a passing failure. So each must be safe to repeat. */
export class Http {
  readonly #origin: string;
  readonly #key: string;
  readonly #retries: number;

  constructor(url: string, key: string, retries: number) {
    // Neither is quoted, as the two may have been swapped. `fetch` would quote a key that is no valid header.
    const address = URL.parse(url);
    if (!address || !/^https?:$/.test(address.protocol) || address.username || address.password)
      throw new TypeError('url must be an http or https address, with no user or password.');
    if (!/^[!-~]+$/.test(key)) throw new TypeError('key must be ASCII with no space or line break.');
    if (!Number.isInteger(retries) || retries < 0) throw new TypeError('retries must be a whole number.');
    this.#origin = address.origin;
    this.#key = key;
    this.#retries = retries;
  }

  async json<Reply>(request: HttpRequest): Promise<Reply> {
    const reply = objectIn(await this.bytes(request));
    if (!reply) throw new UnavailableError(`${this.#origin} answered with no JSON. Is that Tokenward?`);
    return reply as Reply;
  }

  bytes(request: HttpRequest): Promise<Uint8Array> {
    const { signal, hold, onUnavailable } = request;
    // Only a first try is held. A proxy that cuts every long wait would otherwise use up the retries.
    return pRetry((attempt) => this.#send({ ...request, hold: hold && attempt === 1 }), {
      ...BACKOFF,
      retries: this.#retries,
      signal,
      async shouldRetry({ error }) {
        if (error instanceof UnavailableError) onUnavailable?.();
        else if (!(error instanceof RefusedError && error.status === 429)) return false;
        const { retryAfter = 0 } = error;
        if (retryAfter > LONGEST_RETRY_AFTER_SECONDS) return false;
        await pause(retryAfter * 1000, signal);
        return true;
      },
    }).catch((error: unknown) => {
      throw signal?.aborted ? signal.reason : error;
    });
  }

  async #send({ method, path, headers, body, hold, signal }: HttpRequest): Promise<Uint8Array> {
    // Node 20 can collect an `AbortSignal.timeout` that only `AbortSignal.any` holds, and it then never fires.
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), TIMEOUT_MS);
    let response: Response;
    let bytes: Uint8Array;
    try {
      response = await fetch(this.#origin + path, {
        method,
        headers: {
          ...headers,
          ...(hold && { prefer: `wait=${HOLD_SECONDS}` }),
          authorization: `Bearer ${this.#key}`,
        },
        body,
        redirect: 'manual',
        signal: signal ? AbortSignal.any([signal, timeout.signal]) : timeout.signal,
      });
      bytes = new Uint8Array(await response.arrayBuffer());
    } catch (error) {
      // Only the code is kept: a parser's error holds the bytes that it read, which may echo the key.
      const code = (error as { cause?: { code?: string } }).cause?.code ?? 'no connection';
      throw new UnavailableError(
        `No Tokenward answers at ${this.#origin} (${timeout.signal.aborted ? 'timed out' : code}).`,
      );
    } finally {
      clearTimeout(timer);
    }
    if (response.ok) return bytes;
    const problem = this.#problemOf(response, bytes);
    const retryAfter = Number(response.headers.get('retry-after')) || undefined;
    throw response.status >= 500
      ? new UnavailableError(problem.detail, retryAfter)
      : new RefusedError(problem, retryAfter);
  }

  /** What anything but Tokenward says is not quoted, because a proxy's page may show the request's headers. */
  #problemOf({ status, headers }: Response, bytes: Uint8Array): Problem {
    const problem: Partial<Problem> | undefined = objectIn(bytes);
    if (headers.get('content-type')?.includes('problem+json') && problem?.code && problem.detail)
      return { ...problem, status, code: problem.code, detail: problem.detail };
    const advice = status < 400 ? " Redirects are not followed; give Tokenward's own address." : '';
    return { status, code: 'unexpected_reply', detail: `${this.#origin} answered HTTP ${status}.${advice}` };
  }
}

/** Ends as `fetch` does if it is aborted: with the signal's own reason. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  if (ms > 0) await sleep(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}

function objectIn(bytes: Uint8Array): object | undefined {
  try {
    const value: unknown = JSON.parse(new TextDecoder().decode(bytes));
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}
