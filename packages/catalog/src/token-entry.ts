import type { Json } from '@tokenward/contracts';
import { closed } from '@tokenward/schemas';
import Type, { type Static } from 'typebox';
import { HOST } from './oauth-entry.js';

const Page = Type.String({ pattern: `^https://${HOST}(/[!-~]*)?$` });
export const Pointer = Type.String({ pattern: '^(/[^/~]+)+$' });

/** How a token that a person makes at the provider, and pastes, is used. */
export const TokenEntry = closed({
  /** The page on which a person makes one. */
  url: Page,
  /** The page on which they revoke it, if that is another. */
  revoke_url: Type.Optional(Page),
  /** `Authorization` unless told. */
  header: Type.Optional(Type.String({ pattern: '^[A-Za-z][A-Za-z0-9-]*$' })),
  /** `bearer` unless told. `raw` sends it as it is. With `basic` the person pastes `USER:TOKEN`. */
  style: Type.Optional(Type.Enum(['bearer', 'raw', 'basic'])),
});

const CALL = {
  url: Page,
  /** With it, the call is a POST of this JSON. */
  body: Type.Optional(Type.Unsafe<Json>({})),
  headers: Type.Optional(Type.Record(Type.String(), Type.String())),
  /** JSON pointers into the reply. The first that leads to text gives the account's name. */
  name: Type.Array(Pointer),
};

/** A harmless call to an API host, which tells whether a token works and whose it is. */
export const IdentityEntry = closed({
  ...CALL,
  /** Takes its place for a pasted token. It may refuse a good one, so only a reply with a name tells anything. */
  for_token: Type.Optional(closed(CALL)),
});

export type TokenEntry = Static<typeof TokenEntry>;
export type IdentityEntry = Static<typeof IdentityEntry>;

/** The page on which a person revokes a token that they pasted. */
export const revokeUrl = (entry?: TokenEntry): string | undefined => entry?.revoke_url ?? entry?.url;
