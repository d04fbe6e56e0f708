import { type Dispatcher, request } from 'undici';
import { DASHBOARD_HOST } from './oauth-server.js';

export interface ConsentOptions {
  /** The boxes to leave ticked. By default, every requested scope. */
  scopes?: string[];
  deny?: boolean;
}

/** The authorization request, the page, the answer, and the return to the authorization endpoint. */
const MAX_STEPS = 4;

/** Does what a browser would, until it is sent away from the provider. Gives that address. */
export async function playConsent(
  dispatcher: Dispatcher,
  authorizationUrl: string,
  { scopes, deny = false }: ConsentOptions,
): Promise<string> {
  let url = new URL(authorizationUrl);
  const answer = new URLSearchParams({ decision: deny ? 'deny' : 'allow' });
  for (const scope of scopes ?? url.searchParams.get('scope')?.split(' ') ?? [])
    answer.append('scope', scope);

  const cookies: string[] = [];
  let atPage = false;
  for (let step = 0; step < MAX_STEPS; step++) {
    const { statusCode, headers, body }: Dispatcher.ResponseData = await request(url, {
      dispatcher,
      method: atPage ? 'POST' : 'GET',
      headers: { cookie: cookies.join('; '), 'content-type': 'application/x-www-form-urlencoded' },
      body: atPage ? answer.toString() : null,
    });
    const text = await body.text();
    if (statusCode >= 400) throw new Error(`The stand-in refused the authorization (${statusCode}): ${text}`);

    cookies.push(...[headers['set-cookie'] ?? []].flat().map((cookie) => cookie.replace(/;.*/, '')));
    atPage = headers.location === undefined;
    if (!atPage) url = new URL(String(headers.location), url);
    if (url.host !== DASHBOARD_HOST) return url.href;
  }
  throw new Error('The stand-in never sent the browser back to the client.');
}
