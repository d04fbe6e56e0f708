import { Injectable } from '@nestjs/common';
import { isWriteScope } from '@tokenward/catalog';
import { type Actor, actorOf } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { Broker } from '../platform/broker.service.js';
import { PAGES } from '../platform/links.js';
import { Settings } from '../platform/settings.js';
import type { OAuthClient, Provider } from './providers.schema.js';

/** The catalog's providers, and the operator's OAuth client for each. */
@Injectable()
export class Providers {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly broker: Broker,
  ) {}

  async list(): Promise<Provider[]> {
    const [clients, counts, switches] = await Promise.all([
      this.db.oAuthClient.findMany({ omit: { sealed_secret: true } }),
      this.db.connection.groupBy({
        by: 'provider',
        where: { client_id: { not: null } },
        _count: true,
      }),
      this.db.scopeSwitch.findMany(),
    ]);
    return [...this.settings.catalog.values()].map(({ id, name, api_hosts, scopes, oauth, token }) => {
      const client = clients.find(({ provider }) => provider === id);
      const enabled = switches.find(({ provider }) => provider === id)?.enabled_scopes ?? [];
      return {
        id,
        name,
        api_hosts,
        redirect_uri: this.settings.publicUrl + PAGES.oauthCallback,
        oauth: oauth !== undefined,
        token: token ? { url: token.url, with_user: token.style === 'basic' } : null,
        scopes: Object.entries(scopes).map(([scopeId, scope]) => ({
          id: scopeId,
          description: scope.description,
          provider_scope: scope.provider_scope ?? scopeId,
          permissions: scope.permissions ?? [],
          writes: isWriteScope(scope),
          enabled: !isWriteScope(scope) || enabled.includes(scopeId),
        })),
        client: client
          ? {
              client_id: client.client_id,
              updated_at: client.updated_at.toISOString(),
              connections: counts.find(({ provider }) => provider === id)?._count ?? 0,
            }
          : null,
      };
    });
  }

  async putClient(actor: Actor, provider: string, client: OAuthClient): Promise<Provider | undefined> {
    const client_secret = client.client_secret || undefined;
    await this.broker.post('/controller/clients/put', {
      ...client,
      client_secret,
      provider,
      actor: actorOf(actor),
    });
    return (await this.list()).find((listed) => listed.id === provider);
  }

  async putScopes(actor: Actor, provider: string, enabled_scopes: string[]): Promise<Provider | undefined> {
    await this.broker.post('/controller/scopes/put', { provider, enabled_scopes, actor: actorOf(actor) });
    return (await this.list()).find((listed) => listed.id === provider);
  }

  /** Gives the workspaces whose connections it ended. */
  async removeClient(actor: Actor, provider: string): Promise<string[]> {
    const { ended } = await this.broker.post('/controller/clients/remove', {
      provider,
      actor: actorOf(actor),
    });
    return [...new Set(ended.map(({ workspace_id }) => workspace_id))];
  }
}
