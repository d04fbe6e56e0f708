import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type Connection, type Consent, Database } from '@tokenward/database';
import { Log } from '@tokenward/service';
import { Audit } from '../audit/audit.js';
import { Clients } from '../clients/clients.js';
import type { BodyOf, ReplyOf } from '../door.js';
import { type IssuedTokens, OAuth } from '../oauth/oauth.js';
import { Vault } from '../vault/vault.js';
import { openTokens, tokenColumns } from './stored-tokens.js';

@Injectable()
export class Connections {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly clients: Clients,
    private readonly oauth: OAuth,
    private readonly audit: Audit,
    private readonly log: Log,
  ) {}

  /**
   * Returns the scopes that were asked for and not granted. The tokens may be another account's, so nothing of an
   * earlier connection carries over, not even its id. Its tokens are not revoked: that can end the new grant too.
   */
  async connect(consent: Consent, issued: IssuedTokens): Promise<string[]> {
    const { workspace_id, assistant, provider } = consent;
    const identity = { id: randomUUID(), workspace_id, assistant, provider };
    const row = {
      ...identity,
      ...tokenColumns(this.vault, identity, issued),
      requested_scopes: consent.scopes,
      generation: 1,
      connected_by: consent.person_id,
      connected_at: new Date(),
    };
    const connection = await this.db.connection.upsert({
      where: { workspace_id_assistant_provider: { workspace_id, assistant, provider } },
      create: row,
      update: row,
    });
    const missing_scopes = consent.scopes.filter((scope) => !issued.scopes.includes(scope));
    await this.audit.record('integration.connected', connection, { missing_scopes });
    return missing_scopes;
  }

  /** Forgets first, so that nothing the provider does can keep the tokens in use. */
  async revoke(
    body: BodyOf<'/controller/connections/revoke'>,
  ): Promise<ReplyOf<'/controller/connections/revoke'>> {
    const { workspace_id, assistant, provider, person_id: actor } = body;
    await this.db.consent.deleteMany({ where: { workspace_id, assistant, provider } });
    const [connection] = await this.db.$queryRaw<Connection[]>`
      DELETE FROM connections
      WHERE workspace_id = ${workspace_id} AND assistant = ${assistant} AND provider = ${provider} RETURNING *`;
    if (!connection) return { revoked_at_provider: false };

    const revoked_at_provider = await this.#revokeAtProvider(connection);
    await this.audit.record('integration.revoked', connection, { actor, revoked_at_provider });
    return { revoked_at_provider };
  }

  async #revokeAtProvider(connection: Connection): Promise<boolean> {
    try {
      return await this.oauth.revoke(
        await this.clients.get(connection.provider),
        openTokens(this.vault, connection),
      );
    } catch (err) {
      this.log.error(
        { err, connection: connection.id },
        'Tokens were forgotten without being sent for revocation.',
      );
      return false;
    }
  }
}
