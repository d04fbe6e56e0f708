// `request` and `get` of `node:http` and `node:https`, each as one call through Team.
import { joinBytes } from '../platform.js';
import { polyfills } from '../polyfills.js';
import { exchange, STATUS_CODES } from '../web/fetch.js';
import { Headers } from '../web/headers.js';
import { absent } from './absent.js';

type Options = Omit<import('node:https').RequestOptions, 'headers'> & { headers?: Record<string, unknown> };
type Listener = (...args: unknown[]) => void;

function readArguments(
  protocol: string,
  args: unknown[],
): [url: string, options: Options, onResponse?: Listener] {
  const given =
    typeof args[0] === 'string' || args[0] instanceof URL ? new URL(args.shift() as string) : undefined;
  const options = (typeof args[0] === 'object' ? args.shift() : {}) as Options;
  const host = options.hostname ?? options.host ?? given?.hostname;
  const port = options.port ?? given?.port;
  const origin = new URL(
    `${options.protocol ?? given?.protocol ?? protocol}//${host}${port ? `:${port}` : ''}`,
  ).origin;
  const path = options.path ?? (given ? given.pathname + given.search : '/');
  if (options.socketPath || !path.startsWith('/'))
    throw new TypeError('the sandbox reaches no socket and no proxy');
  const auth =
    given?.username || given?.password
      ? decodeURIComponent(`${given.username}:${given.password}`)
      : undefined;
  return [origin + path, { auth, ...options }, args[0] as Listener | undefined];
}

export function httpModule(protocol: 'http:' | 'https:'): object {
  const { Readable, Writable } = polyfills.stream();
  const EventEmitter = polyfills.events();
  const ignore = (): void => undefined;

  class IncomingMessage extends Readable {
    readonly httpVersion = '1.1';
    readonly complete = true;

    override _read(): void {}
  }

  class ClientRequest extends Writable {
    readonly method: string;
    readonly socket = Object.assign(new EventEmitter(), {
      setTimeout: ignore,
      setKeepAlive: ignore,
      destroy: ignore,
    });
    readonly #headers = new Map<string, unknown>();
    readonly #chunks: Uint8Array[] = [];
    #timer: NodeJS.Timeout | undefined;

    constructor(
      private readonly url: string,
      { method = 'GET', headers = {}, auth, signal, timeout }: Options,
      onResponse?: Listener,
    ) {
      super({ autoDestroy: false, signal });
      this.method = method.toUpperCase();
      if (auth) this.setHeader('authorization', `Basic ${Buffer.from(auth).toString('base64')}`);
      if (Array.isArray(headers))
        throw new TypeError('the sandbox takes headers as an object, and not as a list');
      for (const [name, value] of Object.entries(headers)) this.setHeader(name, value);
      if (onResponse) this.once('response', onResponse);
      if (timeout) this.setTimeout(timeout);
      queueMicrotask(() => this.emit('socket', this.socket));
    }

    setHeader = (name: string, value: unknown): this => {
      if (value === undefined) throw new TypeError(`the header ${name} has no value`);
      this.#headers.set(name.toLowerCase(), value);
      return this;
    };
    getHeader = (name: string): unknown => this.#headers.get(name.toLowerCase());
    getHeaders = (): object => Object.fromEntries(this.#headers);
    hasHeader = (name: string): boolean => this.#headers.has(name.toLowerCase());
    removeHeader = (name: string): void => void this.#headers.delete(name.toLowerCase());
    abort = (): void => void this.destroy();
    flushHeaders = ignore;
    setNoDelay = ignore;
    setSocketKeepAlive = ignore;

    setTimeout(ms: number, onTimeout?: Listener): this {
      clearTimeout(this.#timer);
      if (onTimeout) this.once('timeout', onTimeout);
      if (ms > 0) this.#timer = setTimeout(() => this.emit('timeout'), ms);
      return this;
    }

    override _write(chunk: Uint8Array, _encoding: string, done: () => void): void {
      this.#chunks.push(chunk);
      done();
    }

    override _final(done: () => void): void {
      done();
      this.#send().then(
        // What a listener throws fails the attempt, as it would end a process.
        (response) => queueMicrotask(() => this.destroyed || this.emit('response', response)),
        (error: Error) => this.destroy(error),
      );
    }

    async #send(): Promise<IncomingMessage> {
      // Team sends the body whole, and sets these itself.
      const sent = [...this.#headers].filter(([name]) => name !== 'transfer-encoding');
      const pairs = sent.flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
      const reply = await exchange(
        this.method,
        this.url,
        new Headers(pairs),
        joinBytes(this.#chunks),
      ).finally(() => clearTimeout(this.#timer));
      const headers = new Headers(reply.headers);
      const cookies = headers.has('set-cookie') && { 'set-cookie': headers.getSetCookie() };
      const response = Object.assign(new IncomingMessage(), {
        statusCode: reply.status,
        statusMessage: STATUS_CODES[reply.status],
        headers: { ...Object.fromEntries(headers), ...cookies },
        rawHeaders: reply.headers.flat(),
        req: this,
        socket: this.socket,
      });
      if (reply.body.length > 0) response.push(reply.body);
      response.push(null);
      return response;
    }
  }

  class Agent extends EventEmitter {
    destroy(): void {}
  }

  const request = (...args: unknown[]) => new ClientRequest(...readArguments(protocol, args));
  return absent(protocol.slice(0, -1), {
    ...{ request, ClientRequest, IncomingMessage, Agent, STATUS_CODES },
    get: (...args: unknown[]) => request(...args).end(),
    globalAgent: new Agent(),
    METHODS: ['DELETE', 'GET', 'HEAD', 'PATCH', 'POST', 'PUT'],
    validateHeaderName: (name: string) => void new Headers([[name, '']]),
    validateHeaderValue: (name: string, value: string) => void new Headers([[name, value]]),
  });
}
