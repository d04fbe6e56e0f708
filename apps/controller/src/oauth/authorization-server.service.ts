import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { GuardedClient } from '@tokenward/egress';
import { Queues } from '@tokenward/queue';
import { Log, Problem } from '@tokenward/service';
import type { InjectOptions, Response } from 'light-my-request';
import type { Interaction, InteractionResults, Provider } from 'oidc-provider';
import { MCP_SCOPE } from '../platform/links.js';
import { networkOf } from '../platform/network.js';
import { refuseOverLimit } from '../platform/rate-limit.js';
import { Settings } from '../platform/settings.js';
import { canonicalResource, ENDPOINTS } from './metadata.js';
import { createProvider } from './provider.js';
import { OAuthRecords } from './records.service.js';

export const FORM = 'application/x-www-form-urlencoded';

/** Requests a minute from one address, which a whole office may share. */
const LIMITS = { registration: 60, authorization: 120, token: 1_200, revocation: 120 };

/** The rest are OpenID Connect's, or choose a way to answer other than by a redirect. */
const AUTHORIZATION_PARAMETERS = [
  'client_id',
  'redirect_uri',
  'response_type',
  'state',
  'code_challenge',
  'code_challenge_method',
  'resource',
];

/**
 * The library is given requests that are made here, and never the caller's own. So it sees no Host header and no cookie,
 * which any other port of `localhost` could set, and none of its other routes can be reached.
 */
@Injectable()
export class AuthorizationServer implements OnApplicationShutdown {
  /** Anyone can name a metadata document, so the operator's private hosts are out of reach too. */
  readonly #http: GuardedClient;
  #provider: Promise<Provider> | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly log: Log,
    private readonly queues: Queues,
    private readonly records: OAuthRecords,
  ) {
    this.#http = new GuardedClient({ proxy: settings.proxy });
  }

  /** Loaded at first use, as many installations have only keys. */
  provider(): Promise<Provider> {
    return (this.#provider ??= createProvider(this.settings.publicUrl, this.records, this.#http).then(
      (provider) =>
        provider.on('server_error', (_context, err) => this.log.error({ err }, 'An OAuth request failed.')),
    ));
  }

  async countRequest(endpoint: keyof typeof ENDPOINTS, address: string): Promise<void> {
    const detail = `One address may make ${LIMITS[endpoint]} of these requests a minute.`;
    await refuseOverLimit(this.queues.count(`${endpoint} ${networkOf(address)}`), LIMITS[endpoint], detail);
  }

  register(payload: Buffer): Promise<Response> {
    const headers = { 'content-type': 'application/json' };
    return this.#send({ method: 'POST', url: ENDPOINTS.registration, headers, payload });
  }

  authorize(query: string): Promise<Response> {
    const asked = this.#parameters(query).filter(([name]) => AUTHORIZATION_PARAMETERS.includes(name));
    return this.#send({
      url: `${ENDPOINTS.authorization}?${new URLSearchParams([...asked, ['scope', MCP_SCOPE]])}`,
    });
  }

  /** Gives the redirect URI with a code or an error. Only the person who answered ever sees it, whoever began the request. */
  async finish(interaction: Interaction, result: InteractionResults): Promise<string> {
    interaction.result = result;
    await interaction.persist();
    const cookies = { [(await this.provider()).cookieName('resume')]: interaction.uid };
    const { headers } = await this.#send({ url: new URL(interaction.returnTo).pathname, cookies });
    if (!headers.location)
      throw new Problem('not_found', 'The client is no longer known. Start again in it.');
    return headers.location;
  }

  post(endpoint: 'token' | 'revocation', form: string, authorization = ''): Promise<Response> {
    const headers = { 'content-type': FORM, ...(/^Basic /i.test(authorization) && { authorization }) };
    const payload = String(new URLSearchParams(this.#parameters(form)));
    return this.#send({ method: 'POST', url: ENDPOINTS[endpoint], headers, payload });
  }

  onApplicationShutdown(): Promise<void> {
    return this.#http.close();
  }

  /** There is one scope, whatever a client asks for: the person chooses the Actions. */
  #parameters(encoded: string): [string, string][] {
    return [...new URLSearchParams(encoded)]
      .filter(([name]) => name !== 'scope')
      .map(([name, value]) => [
        name,
        name === 'resource' ? canonicalResource(value, this.settings.publicUrl) : value,
      ]);
  }

  async #send(request: InjectOptions): Promise<Response> {
    const [provider, { inject }] = await Promise.all([this.provider(), import('light-my-request')]);
    return inject((incoming, outgoing) => void provider.callback()(incoming, outgoing), request);
  }
}
