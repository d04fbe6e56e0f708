import { joinBytes } from '../platform.js';
import { Blob, contentOf, isBinary, partBytes, streamOf } from './blob.js';
import { FormData, toMultipart } from './form-data.js';
import type { Headers } from './headers.js';

type Stream = ReadableStream<Uint8Array>;
/** Bytes become a stream only if one is asked for, since setting streams up takes time. */
export type Content = Uint8Array | Stream | null;

const FORM = 'application/x-www-form-urlencoded';

function streamFrom(chunks: AsyncIterable<unknown>): Stream {
  const iterator = chunks[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(partBytes(value));
    },
  });
}

function extract(body: unknown): [content: Content, type?: string] {
  if (body === null || body === undefined) return [null];
  if (body instanceof FormData) return extract(toMultipart(body));
  if (body instanceof Blob) return [contentOf(body), body.type];
  if (isBinary(body)) return [partBytes(body).slice()];
  if (body instanceof URLSearchParams) return [partBytes(body), `${FORM};charset=UTF-8`];
  if (typeof body === 'object') {
    if ('getReader' in body) return [body as Stream];
    if (Symbol.asyncIterator in body) return [streamFrom(body as AsyncIterable<unknown>)];
    // The standard would send "[object Object]", which nobody means.
    if (/^\[object \w+\]$/.test(String(body)))
      throw new TypeError(
        'a body is text, bytes, a Blob, a form or a stream; for JSON, pass JSON.stringify(value)',
      );
  }
  return [partBytes(body), 'text/plain;charset=UTF-8'];
}

/** The content for another request or response. Unless it is `shared`, this one's is used up. */
export let takeContent: (body: Body, how?: 'shared') => Content;

/** What a `Request` and a `Response` have in common. */
export class Body {
  #content: Content;
  #used = false;
  readonly #headers: Headers;

  static {
    takeContent = (body, how) => {
      if (body.bodyUsed) throw new TypeError('the body has already been read');
      const content = body.#content;
      if (!how) body.#used = content !== null;
      if (!how || content === null || content instanceof Uint8Array) return content;
      const [kept, given] = content.tee();
      body.#content = kept;
      return given;
    };
  }

  constructor(body: unknown, headers: Headers) {
    const [content, type] = extract(body);
    if (type && !headers.has('content-type')) headers.set('content-type', type);
    [this.#content, this.#headers] = [content, headers];
  }

  get headers(): Headers {
    return this.#headers;
  }

  get body(): Stream | null {
    return this.#content instanceof Uint8Array ? (this.#content = streamOf(this.#content)) : this.#content;
  }

  get bodyUsed(): boolean {
    // The polyfill notes there that a stream has been read or cancelled.
    const { locked, _disturbed } = Object(this.#content) as { locked?: boolean; _disturbed?: boolean };
    return Boolean(this.#used || locked || _disturbed);
  }

  async bytes(): Promise<Uint8Array> {
    return (await readAll(takeContent(this))).slice();
  }

  async arrayBuffer(): Promise<ArrayBufferLike> {
    return (await this.bytes()).buffer;
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(await readAll(takeContent(this)));
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }

  async blob(): Promise<Blob> {
    return new Blob([await readAll(takeContent(this))], { type: this.#headers.get('content-type') ?? '' });
  }

  async formData(): Promise<FormData> {
    if (!this.#headers.get('content-type')?.toLowerCase().startsWith(FORM))
      throw new TypeError(`the sandbox reads only ${FORM} as a form`);
    const form = new FormData();
    for (const [name, value] of new URLSearchParams(await this.text())) form.append(name, value);
    return form;
  }
}

export async function readAll(content: Content): Promise<Uint8Array> {
  if (content === null || content instanceof Uint8Array) return content ?? new Uint8Array();
  const chunks: Uint8Array[] = [];
  for await (const chunk of content) chunks.push(partBytes(chunk));
  return joinBytes(chunks);
}
