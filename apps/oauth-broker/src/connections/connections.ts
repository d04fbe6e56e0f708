import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { revokeUrl, routesVersion } from '@tokenward/catalog';
import { type Actor, auditEvent, by, INSTALLATION_LOG, SHARED } from '@tokenward/contracts';
import {
  type Audit,
  type Connection,
  type Consent,
  Database,
  type OAuthClient,
  type Transaction,
} from '@tokenward/database';
import { Problem } from '@tokenward/service';
import { Vault } from '@tokenward/signing';
import { Background } from '../background.js';
import { Clients } from '../clients/clients.js';
import { Providers } from '../clients/providers.js';
import { setSwitch } from '../clients/scope-switches.js';
import type { BodyOf, ReplyOf } from '../internal-api.js';
import type { IssuedTokens } from '../oauth/oauth.js';
import { Prober } from '../probes/prober.js';
import { Revocations } from '../revocations/revocations.js';
import { connectionEvent } from './events.js';
import { isPasted, type Slot, slotOf, tokenColumns } from './stored-tokens.js';

/** How long a person waits for the name of the account that they have just connected. */
const NAME_WAIT_MS = 3_000;
const BATCH = 100;

/** Makes and ends connections. An ended connection's tokens move to the table of revocations, and nowhere else. */
@Injectable()
export class Connections {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly providers: Providers,
    private readonly clients: Clients,
    private readonly revocations: Revocations,
    private readonly prober: Prober,
    private readonly background: Background,
  ) {}

  /**
   * Returns the scopes that were declared and not granted. The tokens may be another account's, so nothing of an
   * earlier connection carries over, not even its id.
   */
  async connect(consent: Consent, issued: IssuedTokens, actor: Actor): Promise<string[]> {
    const slot = slotOf(consent);
    const identity = { id: randomUUID(), ...slot };
    const row = {
      ...identity,
      ...tokenColumns(this.vault, identity, issued),
      requested_scopes: consent.scopes,
      account_id: issued.account ?? null,
      routes_version: routesVersion(issued.provider),
      generation: 1,
      connected_by: consent.person_id,
      connected_at: new Date(),
    };
    const missing_scopes = consent.scopes.filter((scope) => !issued.scopes.includes(scope));
    const save = (): Promise<boolean> =>
      this.db.change(async (tx, audit) => {
        const hasMoved = await this.providers.hasMoved(tx, issued.provider);
        const { count } = await tx.consent.deleteMany({ where: { state_hash: consent.state_hash } });
        if (hasMoved || count === 0) return (await tx.connection.count({ where: { id: row.id } })) > 0;
        const previous = await take(tx, slot);
        await tx.connection.create({ data: row });
        if (previous) await this.revocations.add(tx, previous, actor);
        await this.revocations.markReplaced(tx, row);
        audit(connectionEvent('integration.connected', row, { ...by(actor), missing_scopes }));
        return true;
      });
    if (await this.background.untilSaved(save)) {
      await this.background.within(NAME_WAIT_MS, this.#nameAccount(row.id, issued)).catch(() => undefined);
      return missing_scopes;
    }
    await this.revocations.discard(slot, issued, row.account_id, actor);
    throw new Problem('invalid_state', 'This authorization was withdrawn while it was being completed.');
  }

  /** Ends the connection first, so that nothing the provider does can keep its tokens in use. */
  async revoke({
    actor,
    ...slot
  }: BodyOf<'/controller/connections/revoke'>): Promise<ReplyOf<'/controller/connections/revoke'>> {
    const ended = await this.db.change(async (tx, audit) => {
      await tx.consent.deleteMany({ where: slot });
      const connection = await take(tx, slot);
      if (connection) await this.#end(tx, audit, connection, actor);
      return connection;
    });
    if (ended && isPasted(ended))
      return { revoked_at_provider: false, revoke_url: revokeUrl(this.providers.find(slot.provider)?.token) };
    return { revoked_at_provider: ended !== undefined && (await this.revocations.finish(ended)) };
  }

  /** In batches, so that no transaction is long, and the first connections end at once. */
  async revokeAll({
    actor,
    personal,
    ...which
  }: BodyOf<'/controller/connections/revoke-all'>): Promise<number> {
    const where = { ...which, ...(personal && { NOT: { owner_id: SHARED } }) };
    // This waits for a consent that is just becoming a connection, which is then found below.
    await this.db.consent.deleteMany({ where });
    for (let count = 0; ;) {
      const batch = await this.db.connection.findMany({ where, select: { id: true }, take: BATCH });
      if (batch.length === 0) return this.revocations.begin(which.workspace_id).then(() => count);
      count += await this.db.change(async (tx, audit) => {
        const ended = await tx.$queryRaw<Connection[]>`
          DELETE FROM connections WHERE id = ANY(${batch.map(({ id }) => id)}::uuid[]) RETURNING *`;
        for (const connection of ended) await this.#end(tx, audit, connection, actor);
        return ended.length;
      });
    }
  }

  /** Removes an OAuth client, and ends the connections that were made with OAuth. */
  async removeClient({ provider, actor }: BodyOf<'/controller/clients/remove'>): Promise<Slot[]> {
    return this.db.change(async (tx, audit) => {
      const [client] = await tx.$queryRaw<OAuthClient[]>`
        DELETE FROM oauth_clients WHERE provider = ${provider} RETURNING *`;
      if (!client) throw new Problem('not_found', `There is no OAuth client for ${provider}.`);
      await this.clients.retire(tx, client);
      await tx.consent.deleteMany({ where: { provider } });
      const ended = await tx.$queryRaw<Connection[]>`
        DELETE FROM connections WHERE provider = ${provider} AND client_id IS NOT NULL RETURNING *`;
      for (const connection of ended) await this.#end(tx, audit, connection, actor);
      // Connections by a pasted token outlive the client. If there are none, the provider's write scopes are switched off.
      const entry = this.providers.find(provider);
      if (entry && (await tx.connection.count({ where: { provider } })) === 0)
        await setSwitch(tx, audit, entry, actor, () => []);
      const details = { ...by(actor), provider, client_id: client.client_id, connections: ended.length };
      audit(auditEvent(INSTALLATION_LOG, 'oauth_client.removed', details));
      return ended.map(slotOf);
    });
  }

  /** Opens to a connection the write routes that its scopes have gained since it was made. */
  confirmRoutes({ actor, ...slot }: BodyOf<'/controller/connections/confirm-routes'>): Promise<void> {
    const routes_version = routesVersion(this.providers.get(slot.provider));
    return this.db.change(async (tx, audit) => {
      const [confirmed] = await tx.connection.updateManyAndReturn({
        where: { ...slot, routes_version: { lt: routes_version } },
        data: { routes_version },
      });
      if (confirmed)
        audit(connectionEvent('integration.routes_confirmed', confirmed, { ...by(actor), routes_version }));
    });
  }

  async #nameAccount(id: string, { provider, access }: IssuedTokens): Promise<void> {
    if (!provider.identity?.name.length) return;
    const { account } = await this.prober.token(provider, access);
    if (account) await this.db.connection.updateMany({ where: { id }, data: { account_name: account } });
  }

  async #end(tx: Transaction, audit: Audit, connection: Connection, actor: Actor): Promise<void> {
    await this.revocations.add(tx, connection, actor);
    audit(connectionEvent('integration.revoked', connection, by(actor)));
  }
}

/** Deletes and reads in one statement, so that it gives the tokens of a refresh that has just been saved. */
export async function take(
  tx: Transaction,
  { workspace_id, assistant, provider, owner_id }: Slot,
): Promise<Connection | undefined> {
  const [taken] = await tx.$queryRaw<Connection[]>`
    DELETE FROM connections
    WHERE workspace_id = ${workspace_id} AND owner_id = ${owner_id} AND assistant = ${assistant} AND provider = ${provider}
    RETURNING *`;
  return taken;
}
