import { randomBytes } from 'node:crypto';
import { sha256 } from '@tokenward/schemas';

export const TOKEN_PREFIX = { session: 'tws_', key: 'twk_', invitation: 'twi_', flow: 'twf_' } as const;

/** Only the hash is stored. With 256 random bits there is nothing for a slow hash to protect. */
export function newToken(kind: keyof typeof TOKEN_PREFIX): { token: string; hash: string } {
  const token = TOKEN_PREFIX[kind] + randomBytes(32).toString('base64url');
  return { token, hash: sha256(token) };
}

/** The OAuth library makes these, with no prefix. Every other kind of token is longer. */
export const isAccessToken = (token: string): boolean => token.length === 43;
