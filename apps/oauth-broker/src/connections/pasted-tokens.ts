import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { revokeUrl, routesVersion } from '@tokenward/catalog';
import { type Actor, by, type Secret } from '@tokenward/contracts';
import { type Connection, Database, type Transaction } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import { safeEqual, Vault } from '@tokenward/signing';
import { Providers } from '../clients/providers.js';
import { setSwitch } from '../clients/scope-switches.js';
import { holdInstalled } from '../installed.js';
import type { BodyOf, ReplyOf } from '../internal-api.js';
import { pastedToken } from '../probes/pasted.js';
import { Prober } from '../probes/prober.js';
import { requireAccepted, requireWellFormed } from '../probes/refusals.js';
import { Revocations } from '../revocations/revocations.js';
import { take } from './connections.js';
import { connectionEvent } from './events.js';
import { isPasted, openTokens, pastedColumns, slotOf } from './stored-tokens.js';

/** Makes connections from tokens that people have made at a provider. */
@Injectable()
export class PastedTokens {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly providers: Providers,
    private readonly prober: Prober,
    private readonly revocations: Revocations,
  ) {}

  async connect(
    body: BodyOf<'/controller/connections/paste'>,
  ): Promise<ReplyOf<'/controller/connections/paste'>> {
    const { scopes, actor } = body;
    const provider = this.providers.get(body.provider, scopes);
    if (!provider.token && !provider.server)
      throw new Problem('invalid_request', `${provider.name} has no token to paste. Connect it with OAuth.`);
    const token = requireWellFormed(pastedToken(body.token, provider.token?.style), '/token');
    const probe = await this.prober.token(provider, token, true);
    requireAccepted(probe, provider.name);

    const identity = { id: randomUUID(), ...slotOf(body) };
    const row = {
      ...identity,
      ...pastedColumns(this.vault, identity, token),
      // Whatever else the token could do, only these scopes' routes are open to it.
      requested_scopes: scopes,
      granted_scopes: scopes,
      account_name: probe.account,
      routes_version: routesVersion(provider),
      generation: 1,
      connected_by: actor.id,
      connected_at: new Date(),
    };
    const verified = probe.health === 'works';
    return this.db.change(async (tx, audit) => {
      await this.providers.hold(tx, provider);
      await holdInstalled(tx, body, body.digest, actor.id);
      let revoke_url: string | undefined;
      // A loop, as another request may fill the place between the two statements.
      while ((await tx.connection.createMany({ data: row, skipDuplicates: true })).count === 0) {
        const previous = await take(tx, row);
        if (previous && (await this.#retire(tx, previous, token, actor)) && isPasted(previous))
          revoke_url = revokeUrl(provider.token);
      }
      if (body.enable_scopes)
        await setSwitch(tx, audit, provider, actor, (enabled) => [...enabled, ...scopes]);
      audit(
        connectionEvent('integration.connected', row, {
          ...by(actor),
          missing_scopes: [],
          pasted: true,
          verified,
        }),
      );
      return { verified, account: probe.account, revoke_url };
    });
  }

  /** False if the same token was given again, which must then not be revoked. */
  async #retire(tx: Transaction, previous: Connection, token: Secret, actor: Actor): Promise<boolean> {
    if (this.#holds(previous, token)) return false;
    await this.revocations.add(tx, previous, actor);
    return true;
  }

  #holds(connection: Connection, token: Secret): boolean {
    try {
      return safeEqual(openTokens(this.vault, connection).access.reveal(), token.reveal());
    } catch {
      // The old token cannot be opened if its vault key is lost, and connecting again must still work then.
      return false;
    }
  }
}
