import { CLIENT_ID_SEGMENT, type Revocation } from '@tokenward/catalog';
import type { Secret } from '@tokenward/contracts';
import * as oauth from 'oauth4webapi';
import { authenticationOf, type Client, type Http, requestOptions, serverOf } from './client.js';
import { outcomeOf } from './failure.js';
import { standardReply } from './reply.js';

export interface TokenPair {
  access: Secret;
  refresh?: Secret;
}

interface Revocable {
  token: Secret;
  hint: 'access_token' | 'refresh_token';
}

/** Whether the provider confirmed that it has revoked the tokens. */
export async function revokeTokens(http: Http, client: Client, pair: TokenPair): Promise<boolean> {
  const entry = client.provider.oauth;
  const { revocation } = entry;
  if (!revocation) return false;
  const outcomes = await Promise.all(
    tokensToSend(revocation, pair).map((revocable) =>
      outcomeOf(async () => standardReply(entry, await send(http, client, revocation, revocable))),
    ),
  );
  return outcomes.every((outcome) => outcome.ok && outcome.value.ok);
}

function tokensToSend({ tokens }: Revocation, pair: TokenPair): Revocable[] {
  const access: Revocable = { token: pair.access, hint: 'access_token' };
  if (!pair.refresh || tokens === 'access') return [access];
  const refresh: Revocable = { token: pair.refresh, hint: 'refresh_token' };
  return tokens === 'refresh' ? [refresh] : [access, refresh];
}

function send(
  http: Http,
  client: Client,
  revocation: Revocation,
  { token, hint }: Revocable,
): Promise<Response> {
  const url = revocation.url.replace(CLIENT_ID_SEGMENT, encodeURIComponent(client.id));
  const options = requestOptions(http);
  switch (revocation.style) {
    case 'form':
      return oauth.revocationRequest(
        { ...serverOf(client.provider), revocation_endpoint: url },
        { client_id: client.id },
        authenticationOf(client),
        token.reveal(),
        { ...options, additionalParameters: { token_type_hint: hint } },
      );
    case 'bearer':
      return http.fetch(url, {
        method: 'POST',
        headers: { authorization: `Bearer ${token.reveal()}` },
        signal: options.signal,
      });
    case 'delete':
      return http.fetch(url, {
        method: 'DELETE',
        headers: {
          authorization: `Basic ${btoa(`${client.id}:${client.secret.reveal()}`)}`,
          'content-type': 'application/json',
        },
        body: JSON.stringify({ [hint]: token.reveal() }),
        signal: options.signal,
      });
  }
}
