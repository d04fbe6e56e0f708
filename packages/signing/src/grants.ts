import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import type { Grant, RuntimeGrant } from '@tokenward/contracts';
// It signs and verifies on the calling thread, which takes half the time of a trip through WebCrypto's thread pool.
import { createSigner, createVerifier } from 'fast-jwt';
import { LRUCache } from 'lru-cache';

const ALGORITHM = 'EdDSA';
const TYPE = 'tokenward-grant+jwt';

/** An Ed25519 pair as base64 DER, the form that the settings take. */
export function generateGrantKeys(): { privateKey: string; publicKey: string } {
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  return {
    privateKey: privateKey.export({ format: 'der', type: 'pkcs8' }).toString('base64'),
    publicKey: publicKey.export({ format: 'der', type: 'spki' }).toString('base64'),
  };
}

export interface PublicGrantKey {
  /** The grant, unless it is forged or has expired. */
  verify(token: string): Grant | RuntimeGrant | undefined;
}

export interface PrivateGrantKey extends PublicGrantKey {
  sign(grant: Grant | RuntimeGrant): string;
}

export function readPrivateKey(base64: string): PrivateGrantKey {
  const privateKey = createPrivateKey({ key: Buffer.from(base64, 'base64'), format: 'der', type: 'pkcs8' });
  const key = privateKey.export({ format: 'pem', type: 'pkcs8' });
  const sign = createSigner({
    key,
    algorithm: ALGORITHM,
    header: { alg: ALGORITHM, typ: TYPE },
    noTimestamp: true,
  });
  const { verify } = verifierFor(createPublicKey(privateKey));
  // Checking a signature takes three times as long as making it, and its own latest need no check.
  const signed = new LRUCache<string, Grant | RuntimeGrant>({ max: 500 });
  return {
    sign(grant) {
      const token = sign(grant);
      signed.set(token, grant);
      return token;
    },
    verify(token) {
      const own = signed.get(token);
      return own && Date.now() < own.exp * 1000 ? own : verify(token);
    },
  };
}

export function readPublicKey(base64: string): PublicGrantKey {
  return verifierFor(createPublicKey({ key: Buffer.from(base64, 'base64'), format: 'der', type: 'spki' }));
}

function verifierFor(publicKey: KeyObject): PublicGrantKey {
  const key = publicKey.export({ format: 'pem', type: 'spki' });
  // One grant comes with each of a plan's writes. The cache keeps none past its expiry.
  const verify = createVerifier({
    key,
    algorithms: [ALGORITHM],
    checkTyp: TYPE,
    requiredClaims: ['exp'],
    cache: true,
  });
  return {
    verify(token) {
      try {
        return verify(token) as Grant | RuntimeGrant;
      } catch {
        return undefined;
      }
    },
  };
}
