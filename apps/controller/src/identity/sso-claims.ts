import { parser, TIDY } from '@tokenward/schemas';
import { Email } from './people.schema.js';

const GOOGLE = 'https://accounts.google.com';
/** For times that are rounded to seconds, and for Controllers whose clocks differ. */
const SLACK_SECONDS = 5;

export interface Claims {
  iss: string;
  sub: string;
  iat: number;
  auth_time?: number;
  [claim: string]: unknown;
}

const parseEmail = parser(Email, 'email');

export function emailOf({ email }: Claims): string | undefined {
  const parsed = parseEmail(typeof email === 'string' ? TIDY.lowercase(email) : email);
  return parsed.ok ? parsed.value : undefined;
}

/** The domain of their email, if the provider vouches that they belong to it. */
export function domainOf(claims: Claims): string | undefined {
  if (!emailOf(claims)) return undefined;
  // ASCII only, since other letters can become ASCII in lower case.
  const domain = /^[^@]+@([A-Za-z0-9.-]+)$/.exec(String(claims.email))?.[1]?.toLowerCase();
  // Entra ID has no `email_verified`, and a claim of its own for this.
  const verified = (claims.email_verified ?? claims.xms_edov) === true;
  // Anyone who ever had an address can keep a private Google account under it. Only a company's accounts have `hd`.
  const managed = claims.iss !== GOOGLE || typeof claims.hd === 'string';
  return verified && managed ? domain : undefined;
}

/** Whether they signed in within the last `elapsedMs`. Both times are the provider's, so its clock need not agree with ours. */
export function isFresh({ iat, auth_time }: Claims, elapsedMs: number): boolean {
  return auth_time !== undefined && iat - auth_time <= elapsedMs / 1000 + SLACK_SECONDS;
}
