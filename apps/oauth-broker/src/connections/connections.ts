import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type Actor, by } from '@tokenward/contracts';
import { type Connection, type Consent, Database } from '@tokenward/database';
import { Log, Problem } from '@tokenward/service';
import { Clients } from '../clients/clients.js';
import type { BodyOf, ReplyOf } from '../internal-api.js';
import { type IssuedTokens, OAuth } from '../oauth/oauth.js';
import { Vault } from '@tokenward/signing';
import { connectionEvent } from './events.js';
import { type Identity, openTokens, tokenColumns } from './stored-tokens.js';

@Injectable()
export class Connections {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly clients: Clients,
    private readonly oauth: OAuth,
    private readonly log: Log,
  ) {}

  /**
   * Returns the scopes that were asked for and not granted. The tokens may be another account's, so nothing of an
   * earlier connection carries over, not even its id. Its tokens are not revoked: that can end the new grant too.
   */
  async connect(consent: Consent, issued: IssuedTokens, actor: Actor): Promise<string[]> {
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
    const missing_scopes = consent.scopes.filter((scope) => !issued.scopes.includes(scope));
    const connected = await this.db.change(async (tx, audit) => {
      const { count } = await tx.consent.deleteMany({ where: { state_hash: consent.state_hash } });
      if (count === 0) return false;
      await tx.connection.upsert({
        where: { workspace_id_assistant_provider: { workspace_id, assistant, provider } },
        create: row,
        update: row,
      });
      audit(connectionEvent('integration.connected', row, { ...by(actor), missing_scopes }));
      return true;
    });
    if (connected) return missing_scopes;
    await this.discard(identity, issued);
    throw new Problem('invalid_state', 'This authorization was withdrawn while it was being completed.');
  }

  /** Revokes tokens that came too late to be kept, unless there is a connection: that can end its grant too. */
  async discard({ workspace_id, assistant, provider }: Identity, issued: IssuedTokens): Promise<void> {
    const others = await this.db.connection.count({ where: { workspace_id, assistant, provider } });
    if (others === 0) await this.oauth.revoke(await this.clients.get(provider), issued);
  }

  /** Forgets first, so that nothing the provider does can keep the tokens in use. */
  async revoke({
    actor,
    ...where
  }: BodyOf<'/controller/connections/revoke'>): Promise<ReplyOf<'/controller/connections/revoke'>> {
    const connection = await this.db.change(async (tx, audit) => {
      await tx.consent.deleteMany({ where });
      const [deleted] = await tx.$queryRaw<Connection[]>`
        DELETE FROM connections
        WHERE workspace_id = ${where.workspace_id} AND assistant = ${where.assistant} AND provider = ${where.provider}
        RETURNING *`;
      if (deleted) audit(connectionEvent('integration.revoked', deleted, by(actor)));
      return deleted;
    });
    if (!connection) return { revoked_at_provider: false };

    const revoked_at_provider = await this.#revokeAtProvider(connection);
    await this.db.record(
      connectionEvent('integration.revocation_ended', connection, { ...by(actor), revoked_at_provider }),
    );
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
