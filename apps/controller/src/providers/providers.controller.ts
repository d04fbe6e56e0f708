import { Body, Controller, Inject, Param } from '@nestjs/common';
import { type Catalog, isWriteScope } from '@tokenward/catalog';
import { Database } from '@tokenward/database';
import { Log } from '@tokenward/service';
import { From, type PersonCaller } from '../http/caller.js';
import { listOf, type Page, whole } from '../http/paging.js';
import { Route } from '../http/route.js';
import { Broker } from '../integrations/broker.js';
import { PAGES } from '../links.js';
import { Settings } from '../settings.js';
import { CATALOG } from './catalog.js';
import { OAuthClient, Provider } from './providers.api.js';

@Controller()
export class ProvidersController {
  constructor(
    @Inject(CATALOG) private readonly catalog: Catalog,
    private readonly settings: Settings,
    private readonly log: Log,
    private readonly db: Database,
    private readonly broker: Broker,
  ) {}

  @Route('GET', '/v1/providers', {
    who: 'person',
    summary: "The catalog, with each OAuth client's state",
    reply: listOf(Provider),
  })
  async list(): Promise<Page<Provider>> {
    const clients = await this.db.oAuthClient.findMany({ omit: { sealed_secret: true } });
    return whole(
      [...this.catalog.values()].map(({ id, name, api_hosts, scopes }) => {
        const client = clients.find(({ provider }) => provider === id);
        return {
          id,
          name,
          api_hosts,
          redirect_uri: this.settings.publicUrl + PAGES.oauthCallback,
          scopes: Object.entries(scopes).map(([scopeId, scope]) => ({
            id: scopeId,
            description: scope.description,
            writes: isWriteScope(scope),
            enabled: !isWriteScope(scope) || (client?.enabled_scopes.includes(scopeId) ?? false),
          })),
          client: client
            ? { client_id: client.client_id, updated_at: client.updated_at.toISOString() }
            : null,
        };
      }),
    );
  }

  @Route('PUT', '/v1/providers/:provider/client', {
    who: 'operator',
    summary: "Set a provider's OAuth client",
    body: OAuthClient,
    reply: Provider,
  })
  async putClient(
    @From() caller: PersonCaller,
    @Param('provider') provider: string,
    @Body() body: OAuthClient,
  ): Promise<Provider | undefined> {
    const { enabled_scopes } = await this.broker.post('/controller/clients/put', { provider, ...body });
    this.log.info({ actor: caller.id, provider, enabled_scopes }, 'An OAuth client was set.');
    return (await this.list()).items.find(({ id }) => id === provider);
  }
}
