import { Body, Controller, Param, Query } from '@nestjs/common';
import Type from 'typebox';
import { type Caller, From, listOf, Route, pageOf, type PageQuery } from '../platform/http/index.js';
import { ConnectionList } from './connection-list.service.js';
import { Connection, ConnectionsQuery, RevocationsQuery } from './connections.schema.js';
import { Credentials } from './credentials.service.js';
import { Trial } from './pasted.schema.js';
import { ConsentQuery, EnabledScopes, OAuthClient, Provider, Revocation } from './providers.schema.js';
import { Providers } from './providers.service.js';
import { Revocations } from './revocations.service.js';
import { StoredInputs } from './stored-inputs.service.js';

@Controller()
export class ConnectionsController {
  constructor(
    private readonly providers: Providers,
    private readonly credentials: Credentials,
    private readonly storedInputs: StoredInputs,
    private readonly connections: ConnectionList,
    private readonly revocations: Revocations,
  ) {}

  @Route('GET W/connections', 'own.read', {
    summary:
      'List connections and Stored Inputs: your own, for a member also the shared, and for an owner all',
    ...listOf(Connection, ConnectionsQuery),
  })
  listConnections(@From() caller: Caller, @Query() query: ConnectionsQuery) {
    return this.connections.list(caller, query);
  }

  @Route('GET /v1/providers', 'account.read', { summary: 'List the catalog', ...listOf(Provider) })
  async list(@Query() query: PageQuery) {
    return pageOf(await this.providers.list(), query, ({ id }) => id);
  }

  @Route('PUT /v1/providers/:provider/client', 'installation.manage', {
    summary: "Set a provider's OAuth client",
    body: OAuthClient,
    reply: Provider,
  })
  putClient(@From() caller: Caller, @Param('provider') provider: string, @Body() body: OAuthClient) {
    return this.providers.putClient(caller, provider, body);
  }

  @Route('PUT /v1/providers/:provider/scopes', 'installation.manage', {
    summary: "Set which of a provider's write scopes are enabled. It needs no OAuth client",
    body: EnabledScopes,
    reply: Provider,
  })
  putScopes(@From() caller: Caller, @Param('provider') provider: string, @Body() body: EnabledScopes) {
    return this.providers.putScopes(caller, provider, body.enabled_scopes);
  }

  @Route('POST W/assistants/:assistant/integrations/:provider/check', 'own.read', {
    summary: "Try a connection now, with the provider's harmless call that names the account",
    status: 200,
    reply: Trial,
  })
  check(@From() caller: Caller, @Param() path: { assistant: string; provider: string }) {
    return this.credentials.tryConnection(caller, path.assistant, path.provider);
  }

  @Route('POST W/assistants/:assistant/integrations/:provider/authorization', 'connections.begin', {
    summary: "Begin connecting an Integration; the answer is the provider's consent page",
    query: ConsentQuery,
    status: 201,
    reply: Type.Object({ url: Type.String() }),
  })
  authorize(
    @From() caller: Caller,
    @Param() path: { assistant: string; provider: string },
    @Query() seen: ConsentQuery,
  ) {
    return this.credentials.beginConsent(caller, path.assistant, path.provider, seen);
  }

  @Route('PUT W/assistants/:assistant/integrations/:provider/routes', 'connections.begin', {
    summary: "Open an Integration's `new_routes` to its connection",
    status: 204,
  })
  confirmRoutes(@From() caller: Caller, @Param() path: { assistant: string; provider: string }) {
    return this.credentials.confirmRoutes(caller, path.assistant, path.provider);
  }

  @Route('GET W/revocations', 'own.read', {
    summary: 'List the ended connections whose tokens the provider has not revoked',
    ...listOf(Revocation, RevocationsQuery),
  })
  listRevocations(@From() caller: Caller, @Query() query: RevocationsQuery) {
    return this.revocations.list(caller, query);
  }

  @Route('DELETE W/revocations/:id', 'connections.begin', {
    summary: 'Take one off that list. Tokens that are still held are revoked all the same',
    status: 204,
  })
  dismiss(@From() caller: Caller, @Param('id') id: string) {
    return this.revocations.dismiss(caller, id);
  }

  @Route('DELETE W/assistants/:assistant/stored-inputs/:name', 'own.revoke', {
    summary: 'Forget a Stored Input',
    status: 204,
  })
  clear(@From() caller: Caller, @Param() { assistant, name }: { assistant: string; name: string }) {
    return this.storedInputs.forget(caller, assistant, name);
  }
}
