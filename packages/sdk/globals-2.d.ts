// What an Action of format 2 finds besides `globals.d.ts`: the standard `fetch`, and the parts of Node that need no system.

type HeadersInit = Headers | Record<string, string> | Iterable<readonly [string, string] | string[]>;
type BlobPart = string | BufferSource | Blob;
type BodyInit =
  BlobPart | FormData | URLSearchParams | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>;
type RequestInfo = Request | string;

interface RequestInit {
  method?: string;
  headers?: HeadersInit;
  body?: BodyInit | null;
  redirect?: 'follow' | 'error' | 'manual';
  signal?: AbortSignal | null;
  duplex?: 'half';
  /** There is no cache. */
  cache?: string;
}

interface ResponseInit {
  status?: number;
  statusText?: string;
  headers?: HeadersInit;
}

/**
 * Asks Team to make an HTTPS call, to which it adds the credentials. A write is held until it has been approved, and the
 * Action then runs again. Each redirect is a new call.
 *
 * @throws A `TypeError` that gives the reason, if there was no response.
 */
declare function fetch(input: RequestInfo | URL, init?: RequestInit): Promise<Response>;

interface Entries<Value> {
  delete(name: string): void;
  get(name: string): Value | null;
  has(name: string): boolean;
  forEach(callback: (value: Value, name: string, parent: this) => void): void;
  entries(): IterableIterator<[string, Value]>;
  keys(): IterableIterator<string>;
  values(): IterableIterator<Value>;
  [Symbol.iterator](): IterableIterator<[string, Value]>;
}

interface Headers extends Entries<string> {
  append(name: string, value: string): void;
  set(name: string, value: string): void;
  getSetCookie(): string[];
}
declare const Headers: new (init?: HeadersInit) => Headers;

interface FormData extends Entries<string | File> {
  append(name: string, value: string | Blob, filename?: string): void;
  set(name: string, value: string | Blob, filename?: string): void;
  getAll(name: string): (string | File)[];
}
declare const FormData: new () => FormData;

interface Body {
  readonly headers: Headers;
  readonly url: string;
  readonly body: ReadableStream<Uint8Array<ArrayBuffer>> | null;
  readonly bodyUsed: boolean;
  arrayBuffer(): Promise<ArrayBuffer>;
  blob(): Promise<Blob>;
  bytes(): Promise<Uint8Array<ArrayBuffer>>;
  /** Reads only `application/x-www-form-urlencoded`. */
  formData(): Promise<FormData>;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- as the DOM's types have it
  json(): Promise<any>;
  text(): Promise<string>;
  clone(): this;
}

interface Request extends Body {
  readonly method: string;
  readonly redirect: 'follow' | 'error' | 'manual';
  readonly signal: AbortSignal;
}
declare const Request: new (input: RequestInfo | URL, init?: RequestInit) => Request;

interface Response extends Body {
  readonly ok: boolean;
  readonly redirected: boolean;
  readonly status: number;
  readonly statusText: string;
  readonly type: string;
}
declare const Response: {
  new (body?: BodyInit | null, init?: ResponseInit): Response;
  json(value: unknown, init?: ResponseInit): Response;
};

declare class Blob {
  constructor(parts?: Iterable<BlobPart>, options?: { type?: string });
  readonly size: number;
  readonly type: string;
  arrayBuffer(): Promise<ArrayBuffer>;
  bytes(): Promise<Uint8Array<ArrayBuffer>>;
  slice(start?: number, end?: number, type?: string): Blob;
  stream(): ReadableStream<Uint8Array<ArrayBuffer>>;
  text(): Promise<string>;
}

/** For a form. A file in an Action's input or result is the `File` of `@tokenward/sdk`. */
declare class File extends Blob {
  constructor(parts: Iterable<BlobPart>, name: string, options?: { type?: string; lastModified?: number });
  readonly name: string;
  readonly lastModified: number;
}

declare class Event {
  constructor(type: string);
  readonly type: string;
}

declare class EventTarget {
  addEventListener(type: string, listener: (event: Event) => void, options?: { once?: boolean }): void;
  removeEventListener(type: string, listener: (event: Event) => void): void;
  dispatchEvent(event: Event): boolean;
}

/** An abort stops the wait. A call that has begun still goes through. */
declare class AbortSignal extends EventTarget {
  static abort(reason?: unknown): AbortSignal;
  static any(signals: Iterable<AbortSignal>): AbortSignal;
  static timeout(ms: number): AbortSignal;
  readonly aborted: boolean;
  readonly reason: unknown;
  throwIfAborted(): void;
}

declare class AbortController {
  readonly signal: AbortSignal;
  abort(reason?: unknown): void;
}

declare class DOMException extends Error {
  constructor(message?: string, name?: string);
}

interface ReadableStreamDefaultController<T> {
  enqueue(chunk: T): void;
  close(): void;
  error(reason?: unknown): void;
}

declare class ReadableStream<T = unknown> {
  constructor(
    source?: Partial<Record<'start' | 'pull', (controller: ReadableStreamDefaultController<T>) => unknown>>,
  );
  readonly locked: boolean;
  cancel(reason?: unknown): Promise<void>;
  getReader(): {
    read(): Promise<{ done: false; value: T } | { done: true; value: undefined }>;
    cancel(reason?: unknown): Promise<void>;
    releaseLock(): void;
  };
  tee(): [ReadableStream<T>, ReadableStream<T>];
  [Symbol.asyncIterator](): AsyncIterableIterator<T>;
}

declare const performance: { now(): number; readonly timeOrigin: number };

/** `env` is empty: Team adds credentials to calls, and an Action never holds one. */
declare const process: { readonly env: Record<string, string | undefined> };

declare function setImmediate<Args extends unknown[]>(
  callback: (...args: Args) => void,
  ...args: Args
): number;
declare function clearImmediate(id: number | undefined): void;

type BufferEncoding =
  'utf8' | 'utf-8' | 'utf16le' | 'ascii' | 'latin1' | 'binary' | 'base64' | 'base64url' | 'hex';

interface Buffer<Memory extends ArrayBufferLike = ArrayBuffer> extends Uint8Array<Memory> {
  toString(encoding?: BufferEncoding, start?: number, end?: number): string;
  subarray(start?: number, end?: number): Buffer<Memory>;
  equals(other: Uint8Array): boolean;
}
declare const Buffer: {
  from(text: string, encoding?: BufferEncoding): Buffer;
  from(bytes: ArrayBufferLike | ArrayLike<number>): Buffer;
  alloc(size: number, fill?: number): Buffer;
  byteLength(text: string | BufferSource, encoding?: BufferEncoding): number;
  concat(parts: readonly Uint8Array[]): Buffer;
  isBuffer(value: unknown): value is Buffer;
};
type BufferClass = typeof Buffer;

declare module 'node:buffer' {
  export type Buffer = globalThis.Buffer;
  export const Buffer: BufferClass;
}

declare module 'node:crypto' {
  type HashName = 'md5' | 'sha1' | 'sha256' | 'sha384' | 'sha512';
  interface Hash {
    update(data: string | ArrayBufferView, encoding?: BufferEncoding): this;
    digest(): Buffer;
    digest(encoding: BufferEncoding): string;
  }
  export function createHash(name: HashName): Hash;
  export function createHmac(name: HashName, key: string | ArrayBufferView): Hash;
  export function randomBytes(size: number): Buffer;
  export function randomUUID(): string;
  export function timingSafeEqual(a: ArrayBufferView, b: ArrayBufferView): boolean;
}

declare module 'node:timers/promises' {
  export function setTimeout<T = void>(
    ms?: number,
    value?: T,
    options?: { signal?: AbortSignal },
  ): Promise<T>;
}

declare module 'node:path' {
  export function basename(path: string, ending?: string): string;
  export function dirname(path: string): string;
  export function extname(path: string): string;
  export function join(...paths: string[]): string;
  export function normalize(path: string): string;
}

// These are there too, with no types.
declare module 'node:events';
declare module 'node:querystring';
declare module 'node:stream';
declare module 'node:stream/promises';
declare module 'node:url';
declare module 'node:util';
declare module 'events';
declare module 'querystring';
declare module 'stream';
declare module 'stream/promises';
declare module 'url';
declare module 'util';

declare module 'buffer' {
  export * from 'node:buffer';
}
declare module 'crypto' {
  export * from 'node:crypto';
}
declare module 'path' {
  export * from 'node:path';
}
declare module 'timers/promises' {
  export * from 'node:timers/promises';
}
