import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { Provider } from '@tokenward/catalog';
import { type Actor, auditEvent, by, MCP_PROVIDER, onAccountOf } from '@tokenward/contracts';
import { type Connection, Database, type Revocation, type Transaction } from '@tokenward/database';
import { Log } from '@tokenward/service';
import { Vault } from '@tokenward/signing';
import { Background } from '../background.js';
import { Clients } from '../clients/clients.js';
import { Providers } from '../clients/providers.js';
import {
  type Identity,
  isPasted,
  openTokens,
  type Slot,
  slotOf,
  tokenColumns,
} from '../connections/stored-tokens.js';
import { isGrantGone, isOutage } from '../oauth/failure.js';
import { type IssuedTokens, OAuth } from '../oauth/oauth.js';
import { Prober } from '../probes/prober.js';
import { backoff, fromNow, isAhead, isPast } from '../times.js';

const HOUR_MS = 3_600_000;
/** Outlasts the requests of one try, so that another broker takes it up only if this one has died. */
const TRY_MS = 5 * 60_000;
/** How long a person waits to hear how it went. */
const WAIT_MS = 10_000;
const POLL_MS = 50;
const BATCH = 20;
/** A pasted token rests on no grant to the operator's client. */
const BY_OAUTH = { client_id: { not: null } };
/** A row whose tokens were forgotten takes no others, as its provider may have other hosts by now. */
const HOLDS_TOKENS = { sealed_tokens: { not: null } };

type Ended = Identity & Pick<Connection, 'client_id' | 'account_id' | 'sealed_tokens' | 'expires_at'>;

/** Sees to it that the tokens of every connection that has ended are revoked, however long that takes. */
@Injectable()
export class Revocations {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly providers: Providers,
    private readonly clients: Clients,
    private readonly oauth: OAuth,
    private readonly prober: Prober,
    private readonly background: Background,
    private readonly log: Log,
  ) {}

  /** Takes a connection's tokens, in the transaction that ends it. Those that had to wait for it are due too. */
  async add(
    tx: Transaction,
    ended: Ended & Pick<Connection, 'lease_until'>,
    actor: Actor,
    { replaced = false }: { replaced?: boolean } = {},
  ): Promise<void> {
    const { id, client_id, account_id, sealed_tokens, expires_at } = ended;
    const row = { id, ...slotOf(ended), client_id, account_id, sealed_tokens, expires_at, replaced };
    const ender = { actor_id: actor.id, actor_name: actor.name };
    if (isPasted(ended)) {
      // Its owner may use it elsewhere, so it is only forgotten. One reminder for the Integration is enough.
      await tx.revocation.deleteMany({ where: { ...slotOf(ended), client_id: null } });
      await tx.revocation.create({ data: { ...row, ...ender, sealed_tokens: null, state: 'manual' } });
      return;
    }
    const due = { state: 'pending', retry_at: new Date() } as const;
    // A refresh that is under way is about to replace these tokens.
    const retry_at = isAhead(ended.lease_until) ? fromNow(TRY_MS) : due.retry_at;
    await tx.revocation.createMany({
      data: { ...row, ...due, retry_at, ...ender },
      skipDuplicates: true,
    });
    await tx.revocation.updateMany({ where: { state: 'shared', ...this.#sameGrant(ended) }, data: due });
  }

  /** Takes tokens that no connection will hold. If their provider has moved, they go nowhere, not even to be revoked. */
  async discard(slot: Slot, issued: IssuedTokens, account_id: string | null, actor: Actor): Promise<void> {
    const identity = { ...slotOf(slot), id: randomUUID() };
    const ended = { ...identity, account_id, ...tokenColumns(this.vault, identity, issued) };
    await this.background.untilSaved(() =>
      this.db.change(async (tx) => {
        if (!(await this.providers.hasMoved(tx, issued.provider)))
          await this.add(tx, ended, actor, { replaced: true });
      }),
    );
    await this.sweep({ id: identity.id });
  }

  /** Gives a refresh's outcome to the row of a connection that ended meanwhile. False if that is gone, or being tried. */
  async takeRefreshed(
    tx: Transaction,
    id: string,
    tokens?: Pick<Connection, 'sealed_tokens' | 'expires_at'>,
  ): Promise<boolean> {
    const data = {
      sealed_tokens: tokens?.sealed_tokens,
      expires_at: tokens?.expires_at,
      retry_at: new Date(),
    };
    const where = { id, claimed_until: null, ...HOLDS_TOKENS };
    return (await tx.revocation.updateMany({ where, data })).count > 0;
  }

  /** Once an account may be connected again, nobody should be told to remove the app from it. */
  async markReplaced(tx: Transaction, connection: Slot & Pick<Connection, 'account_id'>): Promise<void> {
    const where = { ...slotOf(connection), ...BY_OAUTH, ...sameAccount(connection) };
    await tx.revocation.deleteMany({ where: { ...where, state: 'manual' } });
    await tx.revocation.updateMany({ where, data: { replaced: true } });
  }

  /** The person has read it. Tokens that are still held are revoked all the same. */
  async dismiss(where: { workspace_id: string; id: string }): Promise<void> {
    await this.db.revocation.updateMany({ where, data: { dismissed: true } });
    await this.db.revocation.deleteMany({ where: { ...where, state: 'manual' } });
  }

  /** Tries at once, and tells whether the provider has revoked these tokens and those of the Integration before them. */
  async finish(ended: Identity): Promise<boolean> {
    const deadline = fromNow(WAIT_MS);
    const slot = slotOf(ended);
    const isUntried = ({ state, failures }: Pick<Revocation, 'state' | 'failures'>): boolean =>
      state === 'pending' && failures === 0;
    for (;;) {
      await this.background.within(Number(deadline) - Date.now(), this.sweep({ provider: slot.provider }));
      const left = await this.db.revocation.findMany({
        where: { ...slot, OR: [{ id: ended.id }, { state: 'pending' }] },
        select: { state: true, failures: true },
      });
      // Another broker, the sweep or a refresh may have one in hand.
      if (!left.some(isUntried) || !isAhead(deadline)) return left.length === 0;
      await sleep(POLL_MS);
    }
  }

  /** Tries a workspace's newest at once. The sweep takes the rest. */
  async begin(workspace_id: string): Promise<void> {
    await this.background.within(WAIT_MS, this.sweep({ workspace_id }));
  }

  async sweepAll(stopping: AbortSignal): Promise<void> {
    while ((await this.sweep()) === BATCH && !stopping.aborted);
  }

  /** Tries the newest of those that are due, and says how many they were. */
  async sweep(which: { id?: string; provider?: string; workspace_id?: string } = {}): Promise<number> {
    const now = { lte: new Date() };
    const where = { ...which, retry_at: now, OR: [{ claimed_until: null }, { claimed_until: now }] };
    const due = await this.db.revocation.findMany({ where, orderBy: { created_at: 'desc' }, take: BATCH });
    await Promise.all(
      due.map(async ({ id }) => {
        const [claimed] = await this.db.revocation.updateManyAndReturn({
          where: { ...where, id },
          data: { claimed_until: fromNow(TRY_MS) },
        });
        if (claimed) await this.#try(claimed);
      }),
    );
    return due.length;
  }

  async #try(row: Revocation): Promise<void> {
    const { id, workspace_id, assistant, provider, owner_id, failures, replaced, dismissed } = row;
    const outcome = await this.#revoke(row).catch((err: unknown) => {
      this.log.error({ err, revocation: id }, 'Tokens could not be sent for revocation.');
      return 'pending' as const;
    });
    const update = (tx: Transaction, data: Partial<Revocation>) =>
      tx.revocation.updateMany({ where: { id }, data: { ...data, claimed_until: null } });
    if (outcome === 'shared')
      return void (await update(this.db, { state: outcome, retry_at: fromNow(HOUR_MS) }));
    if (outcome === 'pending') {
      const retry_at = fromNow(backoff(failures, HOUR_MS));
      return void (await update(this.db, { state: outcome, failures: failures + 1, retry_at }));
    }
    await this.db.change(async (tx, audit) => {
      const revoked_at_provider = outcome === 'revoked';
      if (revoked_at_provider || replaced || dismissed) await tx.revocation.deleteMany({ where: { id } });
      else await update(tx, { state: 'manual', sealed_tokens: null, retry_at: null });
      const actor = by({ id: row.actor_id, name: row.actor_name });
      const details = {
        assistant,
        provider,
        ...onAccountOf(owner_id),
        ...actor,
        replaced,
        revoked_at_provider,
      };
      audit(auditEvent(workspace_id, 'integration.revocation_ended', details));
    });
  }

  async #revoke(row: Revocation): Promise<Revocation['state'] | 'revoked'> {
    const { sealed_tokens } = row;
    if (!sealed_tokens) return 'manual';
    // A remote server's endpoints are known only to the client that was registered with it.
    const provider =
      row.provider === MCP_PROVIDER
        ? (await this.clients.issuerOf(row)).provider
        : this.providers.get(row.provider);
    if (!provider.oauth?.revocation) return 'manual';
    if (await this.#isShared(row, provider)) return 'shared';
    return (await this.#endTokens({ ...row, sealed_tokens })) ? 'revoked' : 'pending';
  }

  /** Whether none of the tokens works any more. */
  async #endTokens(ended: Ended): Promise<boolean> {
    const tokens = openTokens(this.vault, ended);
    const client = await this.clients.issuerOf(ended);
    const asked = await this.oauth.revoke(client, tokens);
    if (asked.ok || isOutage(asked)) return asked.ok;

    // Providers also refuse to revoke an access token that is dead already, whose refresh token may not be.
    const { access, refresh } = tokens;
    if (!isPast(ended.expires_at) && (await this.prober.token(client.provider, access)).health !== 'dead')
      return false;
    if (!refresh) return true;
    const issued = await this.oauth.refresh(client, { ...tokens, refresh, scopes: [] });
    if (!issued.ok) return isGrantGone(issued);
    const { sealed_tokens, expires_at } = tokenColumns(this.vault, ended, issued.value);
    await this.background.untilSaved(() =>
      this.db.revocation.updateMany({
        where: { id: ended.id, ...HOLDS_TOKENS },
        data: { sealed_tokens, expires_at },
      }),
    );
    return (await this.oauth.revoke(client, issued.value)).ok;
  }

  /** Whether revoking could end a connection that works, or one whose code is being exchanged. */
  async #isShared(row: Revocation, { oauth }: Provider): Promise<boolean> {
    if (oauth?.revocation?.ends === 'token') return false;
    // In this order, as a consent becomes a connection in one step.
    const where = oauth?.revocation?.ends === 'grant' ? { provider: row.provider } : slotOf(row);
    const exchanging = await this.db.consent.count({
      where: { ...where, used: true, expires_at: { gt: new Date() } },
    });
    const working = await this.db.connection.count({ where: { broken: false, ...this.#sameGrant(row) } });
    return exchanging + working > 0;
  }

  /** The rows that may rest on the same grant. Where the catalog does not say, those are the Integration's own. */
  #sameGrant(row: Slot & Pick<Connection, 'account_id'>) {
    const { provider } = row;
    const ends = this.providers.find(provider)?.oauth?.revocation?.ends;
    return { ...(ends === 'grant' ? { provider } : slotOf(row)), ...BY_OAUTH, ...sameAccount(row) };
  }
}

/** An account that is not known may be any. */
function sameAccount({ account_id }: Pick<Connection, 'account_id'>) {
  return account_id ? { OR: [{ account_id }, { account_id: null }] } : {};
}
