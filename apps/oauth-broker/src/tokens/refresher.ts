import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { JsonObject } from '@tokenward/contracts';
import { type Connection, Database, type Transaction } from '@tokenward/database';
import { Log, Problem } from '@tokenward/service';
import pRetry from 'p-retry';
import { Clients } from '../clients/clients.js';
import { Connections } from '../connections/connections.js';
import { connectionEvent } from '../connections/events.js';
import { NO_LEASE, openTokens, tokenColumns } from '../connections/stored-tokens.js';
import { OAUTH_TIMEOUT_MS } from '../oauth/client.js';
import { isGrantGone } from '../oauth/failure.js';
import { type IssuedTokens, OAuth } from '../oauth/oauth.js';
import { Vault } from '@tokenward/signing';
import { refreshes } from './metrics.js';
import { fromNow, isAhead, isPast } from './times.js';

/** Outlasts the request and the saving of its reply, with room for clocks that differ. */
const LEASE_MS = 2 * OAUTH_TIMEOUT_MS;
const LEASE_WAIT_MS = OAUTH_TIMEOUT_MS + 2_000;
const LEASE_POLL_MS = 50;
const SAVE_RETRIES = { retries: 3, minTimeout: 100, factor: 4 };
const FIRST_BACKOFF_MS = 2_000;
const LONGEST_BACKOFF_MS = 60_000;

export function mustReconnect(provider: string, what: string): Problem {
  return new Problem(
    'credential_missing',
    `The connection to ${provider} ${what}. A person must connect again.`,
  );
}

/**
 * Redeems a refresh token once, however many calls and brokers want it: redeeming it twice can end the grant.
 * Every write names the id and generation that it started from, so it cannot touch a connection made since.
 */
@Injectable()
export class Refresher implements OnApplicationShutdown {
  readonly #flights = new Map<string, Promise<void>>();

  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly clients: Clients,
    private readonly oauth: OAuth,
    private readonly connections: Connections,
    private readonly log: Log,
  ) {}

  /** Resolves once some broker has tried to replace this generation of the tokens. The row tells how that went. */
  refresh(stale: Connection, operationId: string): Promise<void> {
    const key = `${stale.id} ${stale.generation}`;
    const flight =
      this.#flights.get(key) ?? this.#fly(stale, operationId).finally(() => this.#flights.delete(key));
    this.#flights.set(key, flight);
    return flight;
  }

  /** A reply that is on its way may hold the only refresh token that still works. */
  async onApplicationShutdown(): Promise<void> {
    await Promise.allSettled(this.#flights.values());
  }

  async #fly(stale: Connection, operationId: string): Promise<void> {
    const { refresh, redirectUri } = openTokens(this.vault, stale);
    // An Action can provoke a dead-token reply, so that alone does not end a connection.
    if (!refresh && !isPast(stale.expires_at))
      throw mustReconnect(stale.provider, 'was refused and cannot be refreshed');
    const client = await this.clients.get(stale.provider);
    // The lease is given only on the generation that was read, and a generation's tokens never change.
    const leased = await this.#lease(stale);
    if (!leased) return;
    if (!refresh) return this.#fail(leased, { reason: 'no_refresh_token', broken: true }, operationId);

    const issued = await this.oauth.refresh(client, { refresh, redirectUri, scopes: leased.granted_scopes });
    if (!issued.ok)
      return this.#fail(leased, { reason: issued.reason, broken: isGrantGone(issued) }, operationId);
    const saved = await this.#save(leased, issued.value, operationId);
    refreshes.inc({ result: 'renewed' });
    if (!saved) await this.connections.discard(leased, issued.value);
  }

  /** The row with its lease, or nothing if another broker has done the work or is taking too long over it. */
  async #lease({ id, generation }: Connection): Promise<Connection | undefined> {
    const current = { id, generation, broken: false };
    const deadline = fromNow(LEASE_WAIT_MS);
    while (isAhead(deadline)) {
      const now = new Date();
      const [leased] = await this.db.connection.updateManyAndReturn({
        where: {
          ...current,
          AND: [
            { OR: [{ lease_until: null }, { lease_until: { lte: now } }] },
            { OR: [{ retry_at: null }, { retry_at: { lte: now } }] },
          ],
        },
        data: { lease_holder: randomUUID(), lease_until: fromNow(LEASE_MS) },
      });
      if (leased) return leased;
      await sleep(LEASE_POLL_MS);
      const row = await this.db.connection.findFirst({ where: current, select: { retry_at: true } });
      if (!row || isAhead(row.retry_at)) break;
    }
    return undefined;
  }

  /** Saves even if the lease has lapsed, as the old refresh token is spent either way. False if the connection is gone. */
  async #save(leased: Connection, issued: IssuedTokens, operationId: string): Promise<boolean> {
    const { id, generation } = leased;
    const data = { ...tokenColumns(this.vault, leased, issued), generation: generation + 1 };
    const save = (): Promise<boolean> =>
      this.db.change(async (tx, audit) => {
        const [saved] = await tx.connection.updateManyAndReturn({ where: { id, generation }, data });
        if (saved)
          audit(connectionEvent('integration.refreshed', saved, await byConnector(tx, saved), operationId));
        return saved !== undefined;
      });
    const about = { connection: id, operation_id: operationId };
    try {
      return await pRetry(save, SAVE_RETRIES);
    } catch (err) {
      this.log.error({ err, ...about }, 'Refreshed tokens could not be saved.');
      await this.#fail(leased, { reason: 'not_saved', broken: false }, operationId).catch((err: unknown) =>
        this.log.error({ err, ...about }, 'A lease could not be given back.'),
      );
      throw mustReconnect(leased.provider, 'was refreshed, but its new tokens could not be saved');
    }
  }

  async #fail(
    leased: Connection,
    failure: { reason: string; broken: boolean },
    operationId: string,
  ): Promise<void> {
    const { id, generation, lease_holder, failures, provider } = leased;
    const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** failures, LONGEST_BACKOFF_MS);
    const noted = await this.db.change(async (tx, audit) => {
      const { count } = await tx.connection.updateMany({
        where: { id, generation, lease_holder },
        data: { ...NO_LEASE, broken: failure.broken, failures: failures + 1, retry_at: fromNow(backoff) },
      });
      if (count === 0) return false;
      const details = { ...(await byConnector(tx, leased)), ...failure };
      audit(connectionEvent('integration.refresh_failed', leased, details, operationId));
      return true;
    });
    if (!noted) return;
    refreshes.inc({ result: failure.broken ? 'broken' : 'failed' });
    this.log.warn({ connection: id, provider, operation_id: operationId, ...failure }, 'A refresh failed.');
  }
}

/** A refresh is audited in the name of the person who connected. */
async function byConnector(tx: Transaction, { connected_by: id }: Connection): Promise<JsonObject> {
  const person = await tx.person.findUnique({ where: { id }, select: { email: true } });
  return { actor: id, actor_name: person?.email ?? null };
}
