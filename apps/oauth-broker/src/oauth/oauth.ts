import type { Provider } from '@tokenward/catalog';
import { Secret } from '@tokenward/contracts';
import * as oauth from 'oauth4webapi';
import {
  answererOf,
  authenticationOf,
  type Client,
  type Http,
  inDialect,
  requestOptions,
  serverOf,
} from './client.js';
import { type Outcome, outcomeOf } from './failure.js';
import { accountOf, isBearer, membersOf, standardReply } from './reply.js';
import { revokeTokens, type TokenPair } from './revocation.js';
import { grantedScopes, scopeParameter } from './scopes.js';

/** A late reply may hold the only refresh token that works, so it is awaited long after its caller has gone. */
const TOKEN_SECONDS = 120;

/** One authorization, from the link to the exchange of its code. */
export interface Authorization {
  scopes: string[];
  redirectUri: string;
  state: string;
  verifier: Secret;
}

export interface HeldTokens extends TokenPair {
  /** That of the authorization, which some providers want again with each refresh. */
  redirectUri: string;
}

export interface IssuedTokens extends HeldTokens {
  /** The provider's entry at the time when the tokens were asked for. An operator may have changed it since. */
  provider: Provider;
  /** Only this client can refresh and revoke them. */
  clientId: string;
  isBearer: boolean;
  /** The provider's id for the account, if the reply gave it. */
  account?: string;
  scopes: string[];
  /** When the request was sent, so that a slow reply never lengthens a token's life. */
  issuedAt: number;
  /** Absent when the provider did not say. */
  lifeSeconds?: number;
}

/** What a token request starts from. */
type Basis = Pick<IssuedTokens, 'scopes' | 'redirectUri' | 'refresh'>;

/** Every request to a provider's OAuth endpoints. What differs between providers comes from the catalog. */
export class OAuth {
  constructor(private readonly http: Http) {}

  async authorize(
    client: Client,
    scopes: string[],
    redirectUri: string,
  ): Promise<Authorization & { url: string }> {
    const state = oauth.generateRandomState();
    const verifier = oauth.generateRandomCodeVerifier();
    const { authorization_url, authorization_parameters, scopes_in_app, pkce = true } = client.provider.oauth;
    const scope = client.registered ? client.registered.scope : scopeParameter(client.provider, scopes);
    const query = new URLSearchParams({
      ...authorization_parameters,
      response_type: 'code',
      client_id: client.id,
      redirect_uri: redirectUri,
      ...(scope !== undefined && !scopes_in_app && { scope }),
      state,
      ...(pkce && {
        code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
      }),
    });
    const url = `${authorization_url}?${query}`;
    return { scopes, redirectUri, state, verifier: new Secret(verifier), url };
  }

  exchange(
    client: Client,
    authorization: Authorization,
    callback: URLSearchParams,
  ): Promise<Outcome<IssuedTokens>> {
    return outcomeOf(async () => {
      const server = answererOf(client, callback.get('iss'));
      const checked = oauth.validateAuthResponse(
        server,
        { client_id: client.id },
        callback,
        authorization.state,
      );
      const { exchange_without_redirect_uri, pkce = true } = client.provider.oauth;
      return this.#requestTokens(client, authorization, 'authorization_code', {
        code: checked.get('code') ?? '',
        ...(!exchange_without_redirect_uri && { redirect_uri: authorization.redirectUri }),
        ...(pkce && { code_verifier: authorization.verifier.reveal() }),
      });
    });
  }

  /** A reply with no refresh token leaves the old one in force. */
  refresh(client: Client, held: Basis & { refresh: Secret }): Promise<Outcome<IssuedTokens>> {
    return outcomeOf(() =>
      this.#requestTokens(client, held, 'refresh_token', {
        refresh_token: held.refresh.reveal(),
        ...(client.provider.oauth.refresh_with_redirect_uri && { redirect_uri: held.redirectUri }),
      }),
    );
  }

  revoke(client: Client, tokens: TokenPair): Promise<Outcome<void>> {
    return revokeTokens(this.http, client, tokens);
  }

  async #requestTokens(
    client: Client,
    basis: Basis,
    grantType: string,
    parameters: Record<string, string>,
  ): Promise<IssuedTokens> {
    const issuedAt = Date.now();
    const { provider, registered } = client;
    const { token_url, refresh_url = token_url, token_format, token_seconds, scopes_in_app } = provider.oauth;
    const token_endpoint = grantType === 'refresh_token' ? refresh_url : token_url;
    const [server, self] = [{ ...serverOf(provider), token_endpoint }, { client_id: client.id }];
    const response = await oauth.genericTokenEndpointRequest(
      server,
      self,
      authenticationOf(client),
      grantType,
      { ...parameters, ...(registered && { resource: registered.resource }) },
      requestOptions(inDialect(this.http, provider, token_format === 'json'), TOKEN_SECONDS),
    );
    const members = await membersOf(response);
    const reply = await oauth.processGenericTokenEndpointResponse(
      server,
      self,
      standardReply(provider.oauth, response, members),
    );
    const refresh = reply.refresh_token ? new Secret(reply.refresh_token) : basis.refresh;
    return {
      access: new Secret(reply.access_token),
      refresh,
      redirectUri: basis.redirectUri,
      provider,
      clientId: registered?.row ?? client.id,
      isBearer: isBearer(provider.oauth, members),
      account: accountOf(provider.oauth, members),
      scopes: grantedScopes(provider, basis.scopes, {
        // A remote server's own scopes mean nothing here: the one that counts is its URL.
        scope: registered || scopes_in_app ? undefined : reply.scope,
        refreshable: refresh !== undefined,
      }),
      issuedAt,
      lifeSeconds: reply.expires_in ?? token_seconds,
    };
  }
}
