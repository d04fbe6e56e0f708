import { Injectable } from '@nestjs/common';
import { type Consent, Database } from '@tokenward/database';
import { sha256 } from '@tokenward/schemas';
import { Log, Problem } from '@tokenward/service';
import { Clients } from '../clients/clients.js';
import { Connections } from '../connections/connections.js';
import { holdInstalled } from '../installed.js';
import type { BodyOf, ReplyOf } from '../internal-api.js';
import { OAuth } from '../oauth/oauth.js';
import { type Place, Vault } from '@tokenward/signing';

const CONSENT_LIFE_MS = 10 * 60_000;

@Injectable()
export class Consents {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly clients: Clients,
    private readonly oauth: OAuth,
    private readonly connections: Connections,
    private readonly log: Log,
  ) {}

  async begin({
    digest,
    ...body
  }: BodyOf<'/controller/consents/begin'>): Promise<ReplyOf<'/controller/consents/begin'>> {
    const client = await this.clients.get(body.provider, body.scopes);
    const off = body.scopes.filter((scope) => !client.enabledScopes.includes(scope));
    if (off.length > 0) {
      const detail = `The operator has not enabled ${off.join(', ')} on the OAuth client for ${client.provider.name}.`;
      throw new Problem('scope_not_enabled', detail);
    }

    const { url, state, verifier } = await this.oauth.authorize(client, body.scopes, body.redirect_uri);
    const consent = {
      ...body,
      state_hash: sha256(state),
      expires_at: new Date(Date.now() + CONSENT_LIFE_MS),
    };
    await this.db.consent.deleteMany({ where: { expires_at: { lt: new Date() } } });
    await this.db.change(async (tx) => {
      await holdInstalled(tx, body, digest);
      await tx.consent.create({
        data: { ...consent, sealed_verifier: this.vault.seal(consentPlace(consent), verifier) },
      });
    });
    return { url };
  }

  async complete(
    body: BodyOf<'/controller/consents/complete'>,
  ): Promise<ReplyOf<'/controller/consents/complete'>> {
    const callback = new URLSearchParams(body.query);
    const state = callback.get('state') ?? '';
    const consent = await this.#take(state, body.actor.id);
    const { workspace_id, assistant, provider, scopes, redirect_uri: redirectUri } = consent;
    const client = await this.clients.get(provider);
    const verifier = this.vault.open(consentPlace(consent), consent.sealed_verifier);

    const issued = await this.oauth.exchange(client, { scopes, redirectUri, state, verifier }, callback);
    if (!issued.ok) {
      const { reason } = issued;
      await this.db.consent.deleteMany({ where: { state_hash: consent.state_hash } });
      if (reason === 'access_denied')
        throw new Problem('consent_denied', `Access was declined at ${client.provider.name}.`);
      this.log.warn({ workspace_id, assistant, provider, reason }, 'An authorization failed.');
      throw new Problem(
        'provider_error',
        `${client.provider.name} did not complete the authorization (${reason}).`,
      );
    }
    const missing_scopes = await this.connections.connect(consent, issued.value, body.actor);
    return { workspace_id, assistant, provider, missing_scopes };
  }

  /**
   * Uses up the state, but only for the person who began it. The row stays until the tokens are stored, so that
   * removing the person or changing the Assistant can still withdraw it.
   */
  async #take(state: string, person_id: string): Promise<Consent> {
    const [consent] = await this.db.consent.updateManyAndReturn({
      where: { state_hash: sha256(state), person_id, used: false, expires_at: { gt: new Date() } },
      data: { used: true },
    });
    if (consent) return consent;
    throw new Problem(
      'invalid_state',
      'This authorization has expired, was already used, or was begun by somebody else.',
    );
  }
}

export function consentPlace(consent: Omit<Consent, 'sealed_verifier' | 'used'>): Place {
  const { state_hash, person_id, workspace_id, assistant, provider } = consent;
  return ['consents', state_hash, person_id, workspace_id, assistant, provider];
}
