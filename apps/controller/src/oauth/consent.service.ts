import { Injectable } from '@nestjs/common';
import { Problem } from '@tokenward/service';
import type { Interaction } from 'oidc-provider';
import { Keys } from '../identity/keys.service.js';
import type { PersonCaller } from '../platform/http/caller.js';
import { MCP_SCOPE } from '../platform/links.js';
import { Settings } from '../platform/settings.js';
import { AuthorizationServer } from './authorization-server.service.js';
import { destinationOf } from './clients.js';
import type { ClientApproval, ClientRedirect, ClientRequest } from './consent.schema.js';
import { resourceOf } from './metadata.js';
import { OAuthRecords } from './records.service.js';

const gone = () =>
  new Problem('not_found', 'This request has expired or was answered. Start again in the client.');

/** A person's answer to an MCP client that asks for access. An approval makes an agent key, which its tokens stand for. */
@Injectable()
export class ClientConsent {
  constructor(
    private readonly settings: Settings,
    private readonly keys: Keys,
    private readonly records: OAuthRecords,
    private readonly server: AuthorizationServer,
  ) {}

  async describe(request: string): Promise<ClientRequest> {
    return (await this.#find(request)).asking;
  }

  async approve(person: PersonCaller, { request, actions }: ClientApproval): Promise<ClientRedirect> {
    const { interaction, clientId, asking } = await this.#find(request);
    await this.#claim(interaction);
    const { id } = await this.keys.create(
      person,
      { name: asking.name ?? asking.redirect_host, actions },
      { client_id: clientId, client_host: asking.redirect_host },
    );
    await this.records.keepClient(clientId);
    const { Grant } = await this.server.provider();
    const grant = Object.assign(new Grant({ accountId: id, clientId }), { jti: id });
    grant.addResourceScope(resourceOf(this.settings.publicUrl), MCP_SCOPE);
    const result = { login: { accountId: id }, consent: { grantId: await grant.save() } };
    return { url: await this.server.finish(interaction, result) };
  }

  async refuse(request: string): Promise<ClientRedirect> {
    const { interaction } = await this.#find(request);
    await this.#claim(interaction);
    return { url: await this.server.finish(interaction, { error: 'access_denied' }) };
  }

  async #find(
    request: string,
  ): Promise<{ interaction: Interaction; clientId: string; asking: ClientRequest }> {
    const provider = await this.server.provider();
    const interaction = await provider.Interaction.find(request);
    if (!interaction) throw gone();
    const clientId = String(interaction.params.client_id);
    const client = await provider.Client.find(clientId).catch((error: { error?: string }) => {
      if (error.error !== 'invalid_client') throw error;
    });
    if (!client) throw gone();
    const asking = {
      name: client.clientName ?? null,
      document_host: URL.canParse(clientId) ? new URL(clientId).host : null,
      ...destinationOf(String(interaction.params.redirect_uri)),
    };
    return { interaction, clientId, asking };
  }

  /** A request is answered once. Otherwise, of two people who answered at once, one could be given the other's code. */
  async #claim({ uid }: Interaction): Promise<void> {
    if (!(await this.records.use('Interaction', uid))) throw gone();
  }
}
