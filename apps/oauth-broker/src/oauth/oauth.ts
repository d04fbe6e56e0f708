import type { Provider } from '@tokenward/catalog';
import { Secret } from '@tokenward/contracts';
import type { GuardedClient } from '@tokenward/egress';
import * as oauth from 'oauth4webapi';
import { type Outcome, outcomeOf } from './failure.js';
import { grantedScopes, scopeParameter } from './scopes.js';

export const OAUTH_TIMEOUT_MS = 15_000;

/** The operator's registration with one provider. */
export interface Client {
  provider: Provider;
  id: string;
  secret: Secret;
  enabledScopes: string[];
}

/** One authorization, from the link to the exchange of its code. */
export interface Authorization {
  scopes: string[];
  redirectUri: string;
  state: string;
  verifier: Secret;
}

export interface TokenPair {
  access: Secret;
  refresh?: Secret;
}

export interface IssuedTokens extends TokenPair {
  scopes: string[];
  /** When the request was sent, so that a slow reply never lengthens a token's life. */
  issuedAt: number;
  /** Absent when the provider did not say. */
  lifeSeconds?: number;
}

/** Every request to a provider's OAuth endpoints. What differs between providers comes from the catalog. */
export class OAuth {
  constructor(private readonly http: Pick<GuardedClient, 'fetch'>) {}

  async authorize(
    client: Client,
    scopes: string[],
    redirectUri: string,
  ): Promise<Authorization & { url: string }> {
    const state = oauth.generateRandomState();
    const verifier = oauth.generateRandomCodeVerifier();
    const query = new URLSearchParams({
      response_type: 'code',
      client_id: client.id,
      redirect_uri: redirectUri,
      scope: scopeParameter(client.provider, scopes),
      state,
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    });
    const url = `${client.provider.oauth.authorization_url}?${query}`;
    return { scopes, redirectUri, state, verifier: new Secret(verifier), url };
  }

  exchange(
    client: Client,
    authorization: Authorization,
    callback: URLSearchParams,
  ): Promise<Outcome<IssuedTokens>> {
    return outcomeOf(async () => {
      const server = serverOf(client.provider, callback.get('iss'));
      const checked = oauth.validateAuthResponse(
        server,
        { client_id: client.id },
        callback,
        authorization.state,
      );
      return this.#requestTokens(client, authorization.scopes, 'authorization_code', {
        code: checked.get('code') ?? '',
        redirect_uri: authorization.redirectUri,
        code_verifier: authorization.verifier.reveal(),
      });
    });
  }

  /** A reply with no refresh token leaves the old one in force. */
  refresh(client: Client, token: Secret, scopes: string[]): Promise<Outcome<IssuedTokens>> {
    return outcomeOf(() =>
      this.#requestTokens(client, scopes, 'refresh_token', { refresh_token: token.reveal() }, token),
    );
  }

  /** Whether the provider confirmed that it has revoked the tokens. */
  async revoke(client: Client, { access, refresh }: TokenPair): Promise<boolean> {
    if (!client.provider.oauth.revocation_url) return false;
    const send = (token: Secret, token_type_hint: string) =>
      outcomeOf(async () => {
        const options = { ...this.#options(), additionalParameters: { token_type_hint } };
        await oauth.processRevocationResponse(
          await oauth.revocationRequest(...partiesOf(client), token.reveal(), options),
        );
      });
    const outcomes = await Promise.all([
      send(access, 'access_token'),
      ...(refresh ? [send(refresh, 'refresh_token')] : []),
    ]);
    return outcomes.every(({ ok }) => ok);
  }

  async #requestTokens(
    client: Client,
    asked: string[],
    grantType: string,
    parameters: Record<string, string>,
    heldRefresh?: Secret,
  ): Promise<IssuedTokens> {
    const issuedAt = Date.now();
    const [server, self, authentication] = partiesOf(client);
    const response = await oauth.genericTokenEndpointRequest(
      server,
      self,
      authentication,
      grantType,
      parameters,
      this.#options(),
    );
    const reply = await oauth.processGenericTokenEndpointResponse(server, self, response);
    const refresh = reply.refresh_token ? new Secret(reply.refresh_token) : heldRefresh;
    return {
      access: new Secret(reply.access_token),
      refresh,
      scopes: grantedScopes(client.provider, asked, {
        scope: reply.scope,
        refreshable: refresh !== undefined,
      }),
      issuedAt,
      lifeSeconds: reply.expires_in,
    };
  }

  #options(): oauth.HttpRequestOptions<'POST', URLSearchParams> {
    return {
      signal: AbortSignal.timeout(OAUTH_TIMEOUT_MS),
      [oauth.customFetch]: (url, init) => this.http.fetch(url, init),
    };
  }
}

function partiesOf({
  provider,
  id,
  secret,
}: Client): [oauth.AuthorizationServer, oauth.Client, oauth.ClientAuth] {
  const authenticate = { basic: oauth.ClientSecretBasic, post: oauth.ClientSecretPost }[
    provider.oauth.client_auth
  ];
  return [serverOf(provider), { client_id: id }, authenticate(secret.reveal())];
}

/** All providers share one callback, so an `iss` in it (RFC 9207) must lie on the origin that the person was sent to. */
function serverOf(provider: Provider, claimedIssuer: string | null = null): oauth.AuthorizationServer {
  const { authorization_url, token_url, revocation_url } = provider.oauth;
  const { origin } = new URL(authorization_url);
  return {
    issuer: claimedIssuer && URL.parse(claimedIssuer)?.origin === origin ? claimedIssuer : origin,
    token_endpoint: token_url,
    revocation_endpoint: revocation_url,
  };
}
