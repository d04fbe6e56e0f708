import {
  createHash,
  createPrivateKey,
  generateKeyPairSync,
  type JsonWebKey,
  randomBytes,
  sign,
} from 'node:crypto';
import { isoCBOR } from '@simplewebauthn/server/helpers';

const sha256 = (data: string | Buffer) => createHash('sha256').update(data).digest();
const FLAGS = { presentAndVerified: 0x05, withCredential: 0x45 };

/** A passkey in software, for tests that have no browser. */
export class Authenticator {
  constructor(
    readonly id = randomBytes(16).toString('base64url'),
    readonly key: JsonWebKey = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({
      format: 'jwk',
    }),
  ) {}

  register(origin: string, { challenge }: { challenge: string }) {
    const [id, x, y] = [this.id, this.key.x!, this.key.y!].map((part) => Buffer.from(part, 'base64url'));
    // COSE: an EC2 key for ES256 on P-256.
    const publicKey = isoCBOR.encode(
      new Map(
        Object.entries({ 1: 2, 3: -7, '-1': 1, '-2': x, '-3': y }).map(([label, value]) => [
          Number(label),
          value,
        ]),
      ),
    );
    const authData = Buffer.concat([
      dataOf(origin, FLAGS.withCredential),
      Buffer.alloc(16),
      Buffer.of(0, id!.length),
      id!,
      publicKey,
    ]);
    const attestation = new Map(Object.entries({ fmt: 'none', attStmt: new Map(), authData }));
    return this.credential({
      clientDataJSON: JSON.stringify({ type: 'webauthn.create', challenge, origin }),
      attestationObject: isoCBOR.encode(attestation),
    });
  }

  assert(origin: string, { challenge }: { challenge: string }) {
    const clientDataJSON = JSON.stringify({ type: 'webauthn.get', challenge, origin });
    const authenticatorData = dataOf(origin, FLAGS.presentAndVerified);
    const signed = Buffer.concat([authenticatorData, sha256(clientDataJSON)]);
    const signature = sign('sha256', signed, createPrivateKey({ key: this.key, format: 'jwk' }));
    return this.credential({ clientDataJSON, authenticatorData, signature });
  }

  private credential(parts: Record<string, string | Uint8Array>) {
    const response = Object.fromEntries(
      Object.entries(parts).map(([name, part]) => [name, Buffer.from(part).toString('base64url')]),
    );
    return { id: this.id, rawId: this.id, type: 'public-key', response, clientExtensionResults: {} };
  }
}

const dataOf = (origin: string, flags: number) =>
  Buffer.concat([sha256(new URL(origin).hostname), Buffer.of(flags, 0, 0, 0, 0)]);
