import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import type { Grant } from '@tokenward/contracts';
import { errors, jwtVerify, SignJWT } from 'jose';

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

export function readPrivateKey(base64: string): KeyObject {
  return createPrivateKey({ key: Buffer.from(base64, 'base64'), format: 'der', type: 'pkcs8' });
}

export function readPublicKey(base64: string): KeyObject {
  return createPublicKey({ key: Buffer.from(base64, 'base64'), format: 'der', type: 'spki' });
}

export function signGrant(grant: Grant, privateKey: KeyObject): Promise<string> {
  return new SignJWT({ ...grant }).setProtectedHeader({ alg: ALGORITHM, typ: TYPE }).sign(privateKey);
}

/** The grant, unless it is forged or has expired. */
export async function verifyGrant(token: string, publicKey: KeyObject): Promise<Grant | undefined> {
  try {
    const options = { algorithms: [ALGORITHM], typ: TYPE, requiredClaims: ['exp'] };
    return (await jwtVerify<Grant>(token, publicKey, options)).payload;
  } catch (error) {
    if (error instanceof errors.JOSEError) return undefined;
    throw error;
  }
}
