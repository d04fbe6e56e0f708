import { randomBytes } from 'node:crypto';
import type { Dispatcher } from 'undici';
import type { Handler } from '../exchange.js';
import { createApi } from './api.js';
import { type ConsentOptions, playConsent } from './consent.js';
import { type Account, seedAccount } from './account.js';
import { DASHBOARD_HOST, type OAuthState, startOAuthServer } from './oauth-server.js';
import { TokenStore } from './token-store.js';

export type { DnsRecord, Zone } from './account.js';
export type { ConsentOptions } from './consent.js';

export interface Cloudflare extends Account, OAuthState {
  /** Plays the person at the consent page. Gives the callback URL, without visiting it. */
  consent(authorizationUrl: string, options?: ConsentOptions): Promise<string>;
  /** A developer's own API token. It does not expire. */
  issueToken(scopes: string[]): Promise<string>;
  accepts(accessToken: string): boolean;
  /** Ends every access token, developers' own included. Refresh tokens stay good. */
  killAccessTokens(): void;
  /** The client secret and every access and refresh token ever issued. */
  secrets(): string[];
}

export async function startCloudflare(throughProxy: () => Dispatcher) {
  const tokens = new TokenStore();
  const controls: Cloudflare = {
    ...seedAccount(),
    client: { client_id: randomBytes(16).toString('hex'), client_secret: randomBytes(32).toString('hex') },
    accessTokenSeconds: 3600,
    refreshes: 0,
    revocations: 0,
    async consent(authorizationUrl, options = {}) {
      const dispatcher = throughProxy();
      try {
        return await playConsent(dispatcher, authorizationUrl, options);
      } finally {
        await dispatcher.destroy();
      }
    },
    issueToken: async (scopes) => tokens.issue(scopes),
    accepts: (token) => tokens.scopesOf(token) !== undefined,
    killAccessTokens: () => tokens.killAccessTokens(),
    secrets: () => [controls.client.client_secret, ...tokens.everIssued],
  };

  const oauth = await startOAuthServer(controls, tokens);
  const handlers = new Map<string, Handler>([
    [DASHBOARD_HOST, oauth.handler],
    ['api.cloudflare.com', createApi(controls, tokens)],
  ]);
  return { controls, handlers, close: oauth.close };
}
