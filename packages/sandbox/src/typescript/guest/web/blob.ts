import { bytesOf, joinBytes, toUtf8 } from '../platform.js';

/** Not a copy. */
export let contentOf: (blob: Blob) => Uint8Array;

export const isBinary = (value: unknown): value is ArrayBuffer | ArrayBufferView =>
  value instanceof ArrayBuffer || ArrayBuffer.isView(value);

export function partBytes(part: unknown): Uint8Array {
  if (part instanceof Blob) return contentOf(part);
  return isBinary(part) ? bytesOf(part) : toUtf8(String(part));
}

export function streamOf(bytes: Uint8Array): ReadableStream<Uint8Array> {
  return new ReadableStream({
    start(controller) {
      if (bytes.length > 0) controller.enqueue(bytes.slice());
      controller.close();
    },
  });
}

export class Blob {
  readonly #bytes: Uint8Array<ArrayBuffer>;
  readonly #type: string;

  static {
    contentOf = (blob) => blob.#bytes;
  }

  constructor(parts: Iterable<unknown> = [], options?: { type?: string }) {
    if (typeof parts !== 'object') throw new TypeError("a Blob's parts are a list");
    const type = String(options?.type ?? '');
    this.#bytes = joinBytes(Array.from(parts, partBytes));
    this.#type = /^[ -~]*$/.test(type) ? type.toLowerCase() : '';
  }

  get size(): number {
    return this.#bytes.length;
  }

  get type(): string {
    return this.#type;
  }

  slice(start?: number, end?: number, type?: string): Blob {
    return new Blob([this.#bytes.subarray(start, end)], { type });
  }

  stream(): ReadableStream<Uint8Array> {
    return streamOf(this.#bytes);
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(this.#bytes);
  }

  async bytes(): Promise<Uint8Array> {
    return this.#bytes.slice();
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return this.#bytes.slice().buffer;
  }
}

export class File extends Blob {
  readonly name: string;
  readonly lastModified: number;

  constructor(parts: Iterable<unknown>, name: string, options?: { type?: string; lastModified?: number }) {
    super(parts, options);
    this.name = String(name);
    this.lastModified = Number(options?.lastModified ?? Date.now());
  }
}
