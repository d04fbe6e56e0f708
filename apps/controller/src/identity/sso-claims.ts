import { parser, TIDY } from '@tokenward/schemas';
import { Email } from './people.schema.js';

const GOOGLE = 'https://accounts.google.com';
/** For times that are rounded to seconds, and for Controllers whose clocks differ. */
const SLACK_SECONDS = 5;
/** How far the provider's clock may be behind ours. */
const SKEW_SECONDS = 60;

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

/** Whether they signed in since we asked. `iat` shows that best, but Entra ID dates it five minutes back, so our clock must agree too. */
export function isFresh({ iat, auth_time }: Claims, askedAt: number, now: number): boolean {
  if (auth_time === undefined || auth_time < askedAt / 1000 - SKEW_SECONDS) return false;
  return iat - auth_time <= (now - askedAt) / 1000 + SLACK_SECONDS;
}
