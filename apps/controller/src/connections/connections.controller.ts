import { Body, Controller, Param, Redirect, Req, Query } from '@nestjs/common';
import { by } from '@tokenward/contracts';
import type { FastifyRequest } from 'fastify';
import Type from 'typebox';
import { type Caller, From, listOf, Route, pageOf, type PageQuery } from '../platform/http/index.js';
import { PAGES } from '../platform/links.js';
import { Credentials } from './credentials.service.js';
import { ConsentQuery, OAuthClient, Provider } from './providers.schema.js';
import { Providers } from './providers.service.js';

@Controller()
export class ConnectionsController {
  constructor(
    private readonly providers: Providers,
    private readonly credentials: Credentials,
  ) {}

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

  @Route('POST W/assistants/:assistant/integrations/:provider/authorization', 'connections.begin', {
    summary: "Begin connecting an Integration; the answer is the provider's consent page",
    query: ConsentQuery,
    status: 201,
    reply: Type.Object({ url: Type.String() }),
  })
  authorize(
    @From() caller: Caller,
    @Param() path: { assistant: string; provider: string },
    @Query() { digest }: ConsentQuery,
  ) {
    return this.credentials.beginConsent(caller, path.assistant, path.provider, digest);
  }

  @Route(`GET ${PAGES.oauthCallback}`, 'connections.complete', {
    summary: 'Where a provider sends the person back',
    status: 303,
  })
  @Redirect(undefined, 303)
  callback(@From() caller: Caller, @Req() { url }: FastifyRequest) {
    return this.credentials.completeConsent(caller, url.replace(/^[^?]*\??/, ''));
  }

  @Route('DELETE W/assistants/:assistant/stored-inputs/:name', 'access.revoke', {
    summary: 'Forget a Stored Input',
    status: 204,
  })
  clear(@From() caller: Caller, @Param() { assistant, name }: { assistant: string; name: string }) {
    return this.credentials.clear({ workspace_id: caller.workspace, assistant, name }, by(caller));
  }
}
