import {
  createCipheriv,
  createDecipheriv,
  createHmac,
  createSecretKey,
  type KeyObject,
  randomBytes,
} from 'node:crypto';
import { Secret } from '@tokenward/contracts';

const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** What a sealed value belongs to: its table, then the columns that identify its row. */
export type Place = readonly [table: string, ...identity: string[]];

/** Seals values as `keyId.nonce.ciphertext.tag`. A value opens only in the place that it was sealed for. */
export class Vault {
  /** Names the key that seals. */
  readonly keyId: string;
  readonly #key: KeyObject;
  readonly #opening = new Map<string, KeyObject>();

  /** The `previous` key only opens. */
  constructor(key: Uint8Array, previous?: Uint8Array) {
    this.#key = vaultKey(key);
    this.keyId = idOf(this.#key);
    for (const known of previous ? [vaultKey(previous), this.#key] : [this.#key])
      this.#opening.set(idOf(known), known);
  }

  knows(keyId: string): boolean {
    return this.#opening.has(keyId);
  }

  seal(place: Place, value: Secret): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#key, nonce).setAAD(associatedData(place));
    const ciphertext = Buffer.concat([cipher.update(value.reveal()), cipher.final()]);
    const parts = [nonce, ciphertext, cipher.getAuthTag()].map((part) => part.toString('base64url'));
    return [this.keyId, ...parts].join('.');
  }

  open(place: Place, sealed: string): Secret {
    const [keyId = '', nonce = '', ciphertext = '', tag = ''] = sealed.split('.');
    const key = this.#opening.get(keyId);
    if (!key) throw new Error(`A value in ${place[0]} was sealed with another vault key.`);
    try {
      const decipher = createDecipheriv(CIPHER, key, Buffer.from(nonce, 'base64url'), {
        authTagLength: TAG_BYTES,
      })
        .setAAD(associatedData(place))
        .setAuthTag(Buffer.from(tag, 'base64url'));
      return new Secret(
        Buffer.concat([decipher.update(ciphertext, 'base64url'), decipher.final()]).toString(),
      );
    } catch {
      throw new Error(`A sealed value in ${place[0]} was changed, or moved from another row.`);
    }
  }
}

export function vaultKey(bytes: Uint8Array): KeyObject {
  if (bytes.length !== KEY_BYTES) throw new Error(`A vault key has ${KEY_BYTES} bytes.`);
  return createSecretKey(bytes);
}

function idOf(key: KeyObject): string {
  return createHmac('sha256', key).update('vault key id').digest('hex').slice(0, 8);
}

function associatedData(place: Place): Buffer {
  return Buffer.from(JSON.stringify(place));
}
