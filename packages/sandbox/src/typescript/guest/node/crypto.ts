import { crypto } from '../crypto.js';
import { bytesOf, digest, joinBytes, toHex } from '../platform.js';
import { fillRandom } from '../random.js';

type Data = string | ArrayBufferView;

const bytes = (data: Data, encoding?: BufferEncoding): Uint8Array =>
  bytesOf(typeof data === 'string' ? Buffer.from(data, encoding) : data).slice();

class Hash {
  readonly #parts: Uint8Array[] = [];

  constructor(
    private readonly name: string,
    private readonly key?: Uint8Array,
  ) {}

  update(data: Data, encoding?: BufferEncoding): this {
    this.#parts.push(bytes(data, encoding));
    return this;
  }

  digest(encoding?: BufferEncoding | 'buffer'): Buffer | string {
    const sum = Buffer.from(
      digest(this.name.toLowerCase().replace('sha-', 'sha'), joinBytes(this.#parts), this.key),
    );
    return encoding && encoding !== 'buffer' ? sum.toString(encoding) : sum;
  }
}

/** The part of `node:crypto` that Web Crypto has here too. */
export function cryptoModule(): object {
  return {
    ...crypto,
    webcrypto: crypto,
    createHash: (name: string) => new Hash(name),
    createHmac: (name: string, key: Data) => new Hash(name, bytes(key)),
    randomBytes(size: number, done?: (error: null, bytes: Buffer) => void) {
      const random = fillRandom(Buffer.alloc(size));
      return done ? queueMicrotask(() => done(null, random)) : random;
    },
    randomFillSync(view: ArrayBufferView, offset = 0, size?: number) {
      const { BYTES_PER_ELEMENT: unit = 1 } = view as Partial<Uint8Array>;
      fillRandom(bytesOf(view).subarray(offset * unit, size === undefined ? size : (offset + size) * unit));
      return view;
    },
    // An attempt holds no secret that its timing could give away.
    timingSafeEqual(a: ArrayBufferView, b: ArrayBufferView) {
      if (a.byteLength !== b.byteLength) throw new RangeError('the two must have the same length');
      return toHex(bytesOf(a)) === toHex(bytesOf(b));
    },
  };
}
