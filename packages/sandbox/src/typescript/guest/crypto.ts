// Random values, digests and HMAC, all from the host. QuickJS's extension would keep a seed from one attempt to the next.
import { bytesOf, digest, toHex } from './platform.js';
import { fillRandom } from './random.js';

type Data = ArrayBuffer | ArrayBufferView;
type Algorithm = string | { name: string; hash?: Algorithm };

const MAX_RANDOM_BYTES = 65_536;

interface Key {
  type: 'secret';
  algorithm: { name: 'HMAC'; hash: { name: string } };
  extractable: boolean;
  usages: string[];
}

const secrets = new WeakMap<Key, Uint8Array>();

const nameOf = (algorithm?: Algorithm): string =>
  String(typeof algorithm === 'object' ? algorithm.name : algorithm).toUpperCase();

function unsupported(what: string): never {
  throw new DOMException(`the sandbox has SHA digests and HMAC, and not ${what}`, 'NotSupportedError');
}

function hashOf(algorithm?: Algorithm): string {
  const name = nameOf(algorithm);
  return /^SHA-(1|256|384|512)$/.test(name) ? name.replace('SHA-', 'sha') : unsupported(name);
}

function mac(algorithm: Algorithm, key: Key, data: Data, usage: string): Uint8Array {
  const secret = secrets.get(key);
  if (nameOf(algorithm) !== 'HMAC') unsupported(nameOf(algorithm));
  if (!secret || !key.usages.includes(usage))
    throw new DOMException(`this is no key to ${usage} with`, 'InvalidAccessError');
  return digest(hashOf(key.algorithm.hash), bytesOf(data), secret);
}

const ABSENT = 'encrypt decrypt generateKey exportKey deriveKey deriveBits wrapKey unwrapKey'.split(' ');

const subtle = {
  ...Object.fromEntries(ABSENT.map((name) => [name, async () => unsupported(name)])),
  digest: async (algorithm: Algorithm, data: Data) => digest(hashOf(algorithm), bytesOf(data)).buffer,
  async importKey(format: string, data: Data, algorithm: Algorithm, extractable: boolean, usages: string[]) {
    if (format !== 'raw' || typeof algorithm !== 'object' || nameOf(algorithm) !== 'HMAC')
      unsupported(`${format} keys for ${nameOf(algorithm)}`);
    const hash = { name: (hashOf(algorithm.hash), nameOf(algorithm.hash)) };
    const key: Key = { type: 'secret', algorithm: { name: 'HMAC', hash }, extractable, usages: [...usages] };
    secrets.set(key, bytesOf(data).slice());
    return key;
  },
  sign: async (algorithm: Algorithm, key: Key, data: Data) => mac(algorithm, key, data, 'sign').buffer,
  verify: async (algorithm: Algorithm, key: Key, signature: Data, data: Data) =>
    toHex(mac(algorithm, key, data, 'verify')) === toHex(bytesOf(signature)),
};

export const crypto = {
  subtle,
  getRandomValues<T extends ArrayBufferView>(array: T): T {
    if (array.byteLength > MAX_RANDOM_BYTES)
      throw new DOMException(`ask for at most ${MAX_RANDOM_BYTES} bytes`, 'QuotaExceededError');
    fillRandom(bytesOf(array));
    return array;
  },
  randomUUID(): string {
    const hex = toHex(fillRandom(new Uint8Array(16)));
    const variant = '89ab'[parseInt(hex.charAt(16), 16) % 4];
    return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})/, `$1-$2-4$3-${variant}$4-`);
  },
};

Object.assign(globalThis, { crypto });
