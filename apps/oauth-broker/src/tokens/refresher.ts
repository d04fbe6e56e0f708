import { Injectable } from '@nestjs/common';
import { type Actor, by, REFRESH_INTERRUPTED, type Secret } from '@tokenward/contracts';
import { type Connection, Database, type Transaction } from '@tokenward/database';
import { Log } from '@tokenward/service';
import { Vault } from '@tokenward/signing';
import { Background } from '../background.js';
import { Clients } from '../clients/clients.js';
import { Providers } from '../clients/providers.js';
import { connectionEvent } from '../connections/events.js';
import { isPasted, NO_LEASE, openTokens, tokenColumns } from '../connections/stored-tokens.js';
import { isGrantGone } from '../oauth/failure.js';
import { type IssuedTokens, OAuth } from '../oauth/oauth.js';
import { Prober } from '../probes/prober.js';
import { Revocations } from '../revocations/revocations.js';
import { backoff, fromNow, isPast } from '../times.js';
import { withLease } from './lease.js';
import { refreshes } from './metrics.js';

const LONGEST_BACKOFF_MS = 60_000;

/**
 * Redeems a refresh token once, however many calls and brokers want it: redeeming it twice can end the grant.
 * Every write names the id and generation that it started from, so it cannot touch a connection made since.
 */
@Injectable()
export class Refresher {
  readonly #flights = new Map<string, Promise<void>>();

  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly clients: Clients,
    private readonly providers: Providers,
    private readonly oauth: OAuth,
    private readonly prober: Prober,
    private readonly revocations: Revocations,
    private readonly background: Background,
    private readonly log: Log,
  ) {}

  /** Resolves once some broker has tried to replace this generation of the tokens. The row tells how that went. */
  refresh(stale: Connection, operationId?: string): Promise<void> {
    const key = `${stale.id} ${stale.generation}`;
    const flight =
      this.#flights.get(key) ?? this.#fly(stale, operationId).finally(() => this.#flights.delete(key));
    this.#flights.set(key, flight);
    return flight;
  }

  async #fly(stale: Connection, operationId?: string): Promise<void> {
    const { access, refresh, redirectUri } = openTokens(this.vault, stale);
    if (!refresh) {
      if (!(await this.#hasEnded(stale, access))) return;
      const reason = isPasted(stale) ? 'token_refused' : 'no_refresh_token';
      return withLease(this.db, stale, (leased) => this.#fail(leased, { reason, broken: true }, operationId));
    }
    const client = await this.clients.issuerOf(stale);
    // The lease is given only on the generation that was read, and a generation's tokens never change.
    await withLease(this.db, stale, async (leased) => {
      const issued = await this.oauth.refresh(client, {
        refresh,
        redirectUri,
        scopes: leased.granted_scopes,
      });
      if (issued.ok) return this.#save(leased, issued.value, operationId);
      const broken = isGrantGone(issued);
      const reason = broken && leased.failure === 'unreachable' ? REFRESH_INTERRUPTED : issued.reason;
      return this.#fail(leased, { reason, broken }, operationId);
    });
  }

  /** An Action can provoke a dead-token reply, so the provider is asked again where it can be. */
  async #hasEnded(stale: Connection, access: Secret): Promise<boolean> {
    if (isPast(stale.expires_at)) return true;
    const { health } = await this.prober.token(this.providers.of(stale), access, isPasted(stale));
    return health === 'dead' || health === 'unknown';
  }

  /** Saves even if the lease has lapsed, as the old refresh token is spent either way. */
  async #save(leased: Connection, issued: IssuedTokens, operationId?: string): Promise<void> {
    const { id, generation } = leased;
    const data = { ...tokenColumns(this.vault, leased, issued), generation: generation + 1 };
    const { isKept, actor } = await this.background.untilSaved(() =>
      this.db.change(async (tx, audit) => {
        const actor = await connectorOf(tx, leased);
        const [saved] = await tx.connection.updateManyAndReturn({ where: { id, generation }, data });
        if (saved) audit(connectionEvent('integration.refreshed', saved, by(actor), operationId));
        const isConnected = (await tx.connection.count({ where: { id } })) > 0;
        return { isKept: isConnected || (await this.revocations.takeRefreshed(tx, id, data)), actor };
      }),
    );
    refreshes.inc({ result: 'renewed' });
    if (!isKept) await this.revocations.discard(leased, issued, leased.account_id, actor);
  }

  async #fail(
    leased: Connection,
    failure: { reason: string; broken: boolean },
    operationId?: string,
  ): Promise<void> {
    const { id, generation, lease_holder, failures, provider } = leased;
    const retry_at = fromNow(backoff(failures, LONGEST_BACKOFF_MS));
    const noted = await this.db.change(async (tx, audit) => {
      const { count } = await tx.connection.updateMany({
        where: { id, generation, lease_holder },
        data: {
          ...NO_LEASE,
          broken: failure.broken,
          failure: failure.reason,
          failures: failures + 1,
          retry_at,
        },
      });
      if (count === 0) return this.revocations.takeRefreshed(tx, id).then(() => false);
      const details = { ...by(await connectorOf(tx, leased)), ...failure };
      audit(connectionEvent('integration.refresh_failed', leased, details, operationId));
      return true;
    });
    if (!noted) return;
    refreshes.inc({ result: failure.broken ? 'broken' : 'failed' });
    this.log.warn({ connection: id, provider, operation_id: operationId, ...failure }, 'A refresh failed.');
  }
}

/** A refresh is audited in the name of the person who connected. */
async function connectorOf(tx: Transaction, { connected_by: id }: Connection): Promise<Actor> {
  const person = await tx.person.findUnique({ where: { id }, select: { email: true } });
  return { id, name: person?.email ?? id };
}
