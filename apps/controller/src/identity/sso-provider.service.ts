import { Injectable } from '@nestjs/common';
import { Problem } from '@tokenward/service';
import { LRUCache } from 'lru-cache';
import type { ClientAuth, Configuration, CustomFetch } from 'openid-client';
import { Agent, fetch, ProxyAgent } from 'undici';
import { PAGES } from '../platform/links.js';
import { LOOPBACK } from '../platform/loopback.js';
import type { OidcSettings } from '../platform/oidc-settings.js';
import { Settings } from '../platform/settings.js';
import type { Claims } from './sso-claims.js';

const TIMEOUT_SECONDS = 10;
const DISCOVERY_MS = 3_600_000;
const MOST_REPLY_BYTES = 1024 * 1024;

/** Google gives `auth_time` only when `claims` asks for it. */
const AGAIN = {
  prompt: 'login',
  max_age: '0',
  claims: JSON.stringify({ id_token: { auth_time: { essential: true } } }),
};

export interface Checks {
  verifier: string;
  state: string;
  nonce: string;
}

const library = () => import('openid-client');

/** The company's OpenID provider. Nothing is loaded or fetched until someone signs in through it. */
@Injectable()
export class SsoProvider {
  readonly #redirectUri: string;
  readonly #discovered = new LRUCache<OidcSettings, Configuration>({
    max: 1,
    ttl: DISCOVERY_MS,
    fetchMethod: (oidc) => this.#discover(oidc),
  });

  constructor(private readonly settings: Settings) {
    this.#redirectUri = settings.publicUrl + PAGES.ssoCallback;
  }

  get host(): string | null {
    return this.settings.oidc?.issuer.host ?? null;
  }

  /** With `again`, the provider is told to disregard a session that the person has there. */
  authorizationUrl({ verifier, state, nonce }: Checks, again: boolean): Promise<string> {
    return this.#using(async (client, config) => {
      const parameters = {
        redirect_uri: this.#redirectUri,
        scope: 'openid email',
        state,
        nonce,
        code_challenge: await client.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
        ...(again && AGAIN),
      };
      return client.buildAuthorizationUrl(config, parameters).href;
    });
  }

  /** Exchanges the code in `query`, and says who signed in. The provider's tokens are not kept. */
  identify(query: string, { verifier, state, nonce }: Checks): Promise<Claims> {
    return this.#using(async (client, config) => {
      const url = Object.assign(new URL(this.#redirectUri), { search: query });
      const checks = { pkceCodeVerifier: verifier, expectedState: state, expectedNonce: nonce };
      const tokens = await client.authorizationCodeGrant(config, url, checks);
      // With an expected nonce, the library insists on an ID token.
      const claims = tokens.claims() as Claims;
      const complete = claims.email && (claims.email_verified ?? claims.xms_edov) !== undefined;
      if (complete || !config.serverMetadata().userinfo_endpoint) return claims;
      // Okta and others leave these out of the ID token. The two are taken together, since one speaks of the other.
      const { email, email_verified } = await client.fetchUserInfo(config, tokens.access_token, claims.sub);
      return email ? { ...claims, email, email_verified, xms_edov: undefined } : claims;
    });
  }

  async #using<T>(
    step: (client: Awaited<ReturnType<typeof library>>, config: Configuration) => Promise<T>,
  ): Promise<T> {
    const { oidc } = this.settings;
    if (!oidc) throw new Problem('not_found', 'Single sign-on is not set up here.');
    const config = await this.#discovered.forceFetch(oidc).catch((error: unknown) => {
      throw new Problem(
        'unavailable',
        `The OpenID configuration of ${this.host} could not be read: ${causeOf(error)}.`,
      );
    });
    return step(await library(), config).catch((error: unknown) => {
      throw new Problem('sso_refused', `The sign-in at ${this.host} failed: ${causeOf(error)}.`);
    });
  }

  async #discover({ issuer, clientId, clientSecret }: OidcSettings): Promise<Configuration> {
    const client = await library();
    const proxy = LOOPBACK.test(issuer.hostname) ? undefined : this.settings.proxy;
    const limits = { maxResponseSize: MOST_REPLY_BYTES };
    const dispatcher = proxy ? new ProxyAgent({ uri: proxy, ...limits }) : new Agent(limits);
    // Providers disagree on how Basic encodes the secret, so the form comes first.
    const authenticate: ClientAuth = (server, ...request) => {
      const inForm = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
      (inForm ? client.ClientSecretPost : client.ClientSecretBasic)(clientSecret.reveal())(
        server,
        ...request,
      );
    };
    const send = (url: string, options: object) => fetch(url, { ...options, dispatcher });
    return client.discovery(issuer, clientId, undefined, authenticate, {
      [client.customFetch]: send as unknown as CustomFetch,
      timeout: TIMEOUT_SECONDS,
      execute: issuer.protocol === 'http:' ? [client.allowInsecureRequests] : [],
    });
  }
}

/** An OAuth or system error code, or the library's own words. The rest of its errors may hold tokens. */
function causeOf(failure: unknown): string {
  const { error, message, cause } = failure as Error & { error?: unknown };
  if (typeof error === 'string') return /^\w{1,64}$/.test(error) ? error : 'the provider refused';
  if (!(cause instanceof Error)) return message;
  const { code } = cause as NodeJS.ErrnoException;
  return cause.name === 'OperationProcessingError' ? cause.message : `${message} (${code ?? cause.name})`;
}
