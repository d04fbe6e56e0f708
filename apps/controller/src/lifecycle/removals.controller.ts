import { Body, Controller, Param, Query, Redirect, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import Type from 'typebox';
import {
  PastedToken,
  PastedValue,
  RevokeUrl,
  SavedValue,
  TokenConnection,
} from '../connections/pasted.schema.js';
import { ConsentQuery } from '../connections/providers.schema.js';
import { From, type PersonCaller, Route } from '../platform/http/index.js';
import { PAGES } from '../platform/links.js';
import { Removals } from './removals.service.js';

@Controller()
export class RemovalsController {
  constructor(private readonly removals: Removals) {}

  @Route('DELETE W/keys/:id', 'own.revoke', { summary: 'Revoke an agent key', status: 204 })
  revokeKey(@From() caller: PersonCaller, @Param('id') id: string) {
    return this.removals.revokeKey(caller, id);
  }

  @Route('DELETE W/assistants/:assistant/integrations/:provider', 'own.revoke', {
    summary:
      'End the connection and revoke its tokens. Until the provider has, they are listed in `W/revocations`',
    reply: Type.Object({ revoked_at_provider: Type.Boolean(), revoke_url: RevokeUrl }),
  })
  disconnect(@From() caller: PersonCaller, @Param() path: { assistant: string; provider: string }) {
    return this.removals.disconnect(caller, path.assistant, path.provider);
  }

  @Route('PUT W/assistants/:assistant/integrations/:provider/token', 'connections.begin', {
    summary:
      "Connect with a token from the provider's settings page. It is tried first, and replaces any earlier connection",
    query: ConsentQuery,
    body: PastedToken,
    reply: TokenConnection,
  })
  pasteToken(
    @From() caller: PersonCaller,
    @Param() { assistant, provider }: { assistant: string; provider: string },
    @Query() seen: ConsentQuery,
    @Body() body: PastedToken,
  ) {
    return this.removals.pasteToken(caller, { assistant, name: provider, ...seen }, body);
  }

  @Route('PUT W/assistants/:assistant/stored-inputs/:name', 'connections.begin', {
    summary: 'Enter a Stored Input before an Action asks for it. It is tried first, if it declares a `probe`',
    query: ConsentQuery,
    body: PastedValue,
    reply: SavedValue,
  })
  pasteValue(
    @From() caller: PersonCaller,
    @Param() { assistant, name }: { assistant: string; name: string },
    @Query() seen: ConsentQuery,
    @Body() body: PastedValue,
  ) {
    return this.removals.pasteValue(caller, { assistant, name, ...seen }, body);
  }

  @Route(`GET ${PAGES.oauthCallback}`, 'connections.complete', {
    summary: 'Where a provider sends the person back',
    status: 303,
  })
  @Redirect(undefined, 303)
  callback(@From() caller: PersonCaller, @Req() { url }: FastifyRequest) {
    return this.removals.completeConsent(caller, queryOf(url));
  }

  @Route(`GET ${PAGES.mcpCallback}`, 'connections.complete', {
    summary: "Where a remote MCP server's authorization server sends the person back",
    status: 303,
  })
  @Redirect(undefined, 303)
  mcpCallback(@From() caller: PersonCaller, @Req() { url }: FastifyRequest) {
    return this.removals.completeConsent(caller, queryOf(url), true);
  }

  @Route('DELETE /v1/providers/:provider/client', 'installation.manage', {
    summary: "Remove a provider's OAuth client, and end its OAuth connections in every workspace",
    status: 204,
  })
  removeClient(@From() caller: PersonCaller, @Param('provider') provider: string) {
    return this.removals.removeClient(caller, provider);
  }

  @Route('DELETE W/rules/:id', 'own.rules', {
    summary: 'Delete a rule, and stop the plans that it has allowed',
    status: 204,
  })
  deleteRule(@From() caller: PersonCaller, @Param('id') id: string) {
    return this.removals.deleteRule(caller, id);
  }
}

const queryOf = (url: string): string => url.replace(/^[^?]*\??/, '');
