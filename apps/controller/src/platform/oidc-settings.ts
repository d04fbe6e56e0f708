import type { Secret } from '@tokenward/contracts';
import type { Env } from '@tokenward/service';
import { LOOPBACK } from './loopback.js';

export interface OidcSettings {
  issuer: URL;
  clientId: string;
  clientSecret: Secret;
}

export function oidcSettings(env: Env): OidcSettings | undefined {
  if (!env.optional('TOKENWARD_OIDC_ISSUER') && !env.optional('TOKENWARD_OIDC_CLIENT_ID')) return undefined;
  return {
    issuer: issuerOf(env.text('TOKENWARD_OIDC_ISSUER')),
    clientId: env.text('TOKENWARD_OIDC_CLIENT_ID'),
    clientSecret: env.secret('TOKENWARD_OIDC_CLIENT_SECRET'),
  };
}

export function issuerOf(text: string): URL {
  const issuer = URL.parse(text);
  if (
    !issuer ||
    !(issuer.protocol === 'https:' || (issuer.protocol === 'http:' && LOOPBACK.test(issuer.hostname)))
  )
    throw new Error('TOKENWARD_OIDC_ISSUER must be an https URL. Plain http is for loopback only.');
  // Given the discovery document's own URL, the library would not check whose document it is.
  if (issuer.href !== issuer.origin + issuer.pathname || issuer.pathname.includes('/.well-known/'))
    throw new Error(
      'TOKENWARD_OIDC_ISSUER must be the issuer alone, with no user, query or /.well-known/ path.',
    );
  return issuer;
}
