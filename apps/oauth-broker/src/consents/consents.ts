import { Injectable } from '@nestjs/common';
import { type Actor, MCP_PROVIDER } from '@tokenward/contracts';
import { type Consent, Database } from '@tokenward/database';
import { sha256 } from '@tokenward/schemas';
import { Log, Problem } from '@tokenward/service';
import { Background } from '../background.js';
import { Clients } from '../clients/clients.js';
import { Providers } from '../clients/providers.js';
import { readSwitch } from '../clients/scope-switches.js';
import { Connections } from '../connections/connections.js';
import { holdInstalled } from '../installed.js';
import type { BodyOf, ReplyOf } from '../internal-api.js';
import { explainFailure, isOutage } from '../oauth/failure.js';
import { OAuth } from '../oauth/oauth.js';
import { ownedPlace } from '../owned-place.js';
import { Revocations } from '../revocations/revocations.js';
import { type Place, Vault } from '@tokenward/signing';

const CONSENT_LIFE_MS = 10 * 60_000;
/** Less than the Controller waits for the broker. */
const EXCHANGE_WAIT_MS = 40_000;

@Injectable()
export class Consents {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly providers: Providers,
    private readonly clients: Clients,
    private readonly oauth: OAuth,
    private readonly connections: Connections,
    private readonly revocations: Revocations,
    private readonly background: Background,
    private readonly log: Log,
  ) {}

  async begin({
    digest,
    whole,
    ...body
  }: BodyOf<'/controller/consents/begin'>): Promise<ReplyOf<'/controller/consents/begin'>> {
    const client = await this.clients.forConsent(body.provider, body.scopes, body.redirect_uri);
    const enabled = await readSwitch(this.db, client.provider);
    const off = body.scopes.filter((scope) => !enabled.includes(scope));
    const asked = body.scopes.filter((scope) => !off.includes(scope));
    const opensRoutes = asked.some((scope) => client.provider.scopes[scope]?.routes.length);
    if (off.length > 0 && (whole || !opensRoutes)) {
      const detail = `The operator has not enabled ${off.join(', ')} on the OAuth client for ${client.provider.name}.`;
      throw new Problem('scope_not_enabled', detail);
    }

    const { url, state, verifier } = await this.oauth.authorize(client, asked, body.redirect_uri);
    const consent = {
      ...body,
      withheld_scopes: off,
      client_id: client.registered?.row ?? null,
      state_hash: sha256(state),
      expires_at: new Date(Date.now() + CONSENT_LIFE_MS),
    };
    await this.db.consent.deleteMany({ where: { expires_at: { lt: new Date() } } });
    await this.db.change(async (tx) => {
      await this.providers.hold(tx, client.provider);
      await holdInstalled(tx, body, digest, body.person_id);
      await tx.consent.create({
        data: { ...consent, sealed_verifier: this.vault.seal(consentPlace(consent), verifier) },
      });
    });
    return { url };
  }

  /** A refusal names the Integration, where it is known, so that the person can be led back to it. */
  async complete({
    actor,
    query,
    remote = false,
  }: BodyOf<'/controller/consents/complete'>): Promise<ReplyOf<'/controller/consents/complete'>> {
    const callback = new URLSearchParams(query);
    const consent = await this.#take(callback.get('state') ?? '', actor.id);
    const { workspace_id, assistant, provider } = consent;
    try {
      if (remote !== (provider === MCP_PROVIDER))
        throw new Problem(
          'invalid_state',
          'This answer came from another provider than the one that was asked.',
        );
      const missing_scopes = await this.background.within(
        EXCHANGE_WAIT_MS,
        this.#exchange(consent, callback, actor),
      );
      if (missing_scopes) return { workspace_id, assistant, provider, missing_scopes };
      const detail = 'The provider is not answering. If it answers late, the connection will still be made.';
      throw new Problem('provider_unavailable', detail);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      throw new Problem(error.code, error.message, { workspace: workspace_id, assistant, provider });
    }
  }

  async #exchange(consent: Consent, callback: URLSearchParams, actor: Actor): Promise<string[]> {
    const { workspace_id, assistant, provider, withheld_scopes, state_hash } = consent;
    const client = await (consent.client_id ? this.clients.issuerOf(consent) : this.clients.get(provider));
    const authorization = {
      scopes: consent.scopes.filter((scope) => !withheld_scopes.includes(scope)),
      redirectUri: consent.redirect_uri,
      state: callback.get('state') ?? '',
      verifier: this.vault.open(consentPlace(consent), consent.sealed_verifier),
    };
    const issued = await this.oauth.exchange(client, authorization, callback);
    if (issued.ok && issued.value.isBearer) return this.connections.connect(consent, issued.value, actor);

    const { name } = client.provider;
    await this.background.untilSaved(() => this.db.consent.deleteMany({ where: { state_hash } }));
    if (issued.ok) {
      await this.revocations.discard(consent, issued.value, issued.value.account ?? null, actor);
      throw new Problem('provider_error', `${name} gave a token whose token_type is not bearer.`);
    }
    const { reason } = issued;
    if (reason === 'access_denied') throw new Problem('consent_denied', `Access was declined at ${name}.`);
    this.log.warn({ workspace_id, assistant, provider, reason }, 'An authorization failed.');
    const code = isOutage(issued) ? 'provider_unavailable' : 'provider_error';
    throw new Problem(code, explainFailure(client.provider, reason));
  }

  /**
   * Uses up the state, but only for the person who began it. The row stays until the tokens are stored, so that
   * removing the person or changing the Assistant can still withdraw it.
   */
  async #take(state: string, person_id: string): Promise<Consent> {
    const where = { state_hash: sha256(state), person_id };
    const [consent] = await this.db.consent.updateManyAndReturn({
      where: { ...where, used: false, expires_at: { gt: new Date() } },
      // It must not expire while the provider is answering.
      data: { used: true, expires_at: new Date(Date.now() + CONSENT_LIFE_MS) },
    });
    if (consent) return consent;
    const old = await this.db.consent.findFirst({ where });
    throw new Problem(
      'invalid_state',
      'This authorization has expired, was already used, or was begun by somebody else.',
      old ? { workspace: old.workspace_id, assistant: old.assistant, provider: old.provider } : {},
    );
  }
}

export function consentPlace(consent: Omit<Consent, 'sealed_verifier' | 'used'>): Place {
  const { state_hash, person_id, workspace_id, assistant, provider, owner_id } = consent;
  return ownedPlace(['consents', state_hash, person_id, workspace_id, assistant, provider], owner_id);
}
