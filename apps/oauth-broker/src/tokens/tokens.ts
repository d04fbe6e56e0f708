import { Injectable } from '@nestjs/common';
import { type AttemptGrant, SHARED } from '@tokenward/contracts';
import { type Connection, Database } from '@tokenward/database';
import { aboutOperation, Problem } from '@tokenward/service';
import { Background } from '../background.js';
import { Providers } from '../clients/providers.js';
import { isPasted, openTokens } from '../connections/stored-tokens.js';
import type { BodyOf, ReplyOf } from '../internal-api.js';
import { Grants } from '../grants/grants.js';
import { explainFailure } from '../oauth/failure.js';
import { enabledScopes } from '../oauth/scopes.js';
import { Vault } from '@tokenward/signing';
import { isAhead, isPast } from '../times.js';
import { Refresher } from './refresher.js';

/** How long a call waits for a refresh: if it has a token that still works, and if not. */
const REFRESH_WAIT_MS = { spare: 3_000, needed: 25_000 };

type Held = Connection & { enabled_scopes: string[] | null };

/** The one way in which an access token leaves the broker. */
@Injectable()
export class Tokens {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly grants: Grants,
    private readonly providers: Providers,
    private readonly refresher: Refresher,
    private readonly background: Background,
  ) {}

  async release(body: BodyOf<'/team/token'>): Promise<ReplyOf<'/team/token'>> {
    const grant = this.grants.attempt(body.grant);
    return this.#release(grant, body).catch(aboutOperation(grant.operation_id));
  }

  async #release(grant: AttemptGrant, body: BodyOf<'/team/token'>): Promise<ReplyOf<'/team/token'>> {
    const held = await this.#fresh(grant, body);
    const enabled = enabledScopes(this.providers.of(held), held.enabled_scopes ?? []);
    return {
      access_token: openTokens(this.vault, held).access.reveal(),
      pasted: isPasted(held),
      generation: held.generation,
      routes_version: held.routes_version,
      granted_scopes: held.granted_scopes.filter((scope) => enabled.includes(scope)),
    };
  }

  async #fresh(grant: AttemptGrant, { provider, dead_generation }: BodyOf<'/team/token'>): Promise<Held> {
    const before = await this.#read(grant, provider);
    const entry = this.providers.of(before);
    const { refresh_ends_access_token } = entry.oauth ?? {};
    const works = (held: Held) =>
      held.generation !== dead_generation &&
      !isPast(held.expires_at) &&
      !(refresh_ends_access_token && isAhead(held.lease_until));
    const paused = isAhead(before.retry_at);
    const due = isPast(before.refresh_at) && !paused && !isAhead(before.lease_until);
    if (works(before) && !due) return before;

    const wait = REFRESH_WAIT_MS[works(before) && !refresh_ends_access_token ? 'spare' : 'needed'];
    if (!paused) await this.background.within(wait, this.refresher.refresh(before, grant.operation_id));
    const after = await this.#read(grant, provider);
    // A token that has just been issued is the best there is, however short its life. So is one that has no successor.
    if (after.generation > before.generation || works(after) || !openTokens(this.vault, after).refresh)
      return after;
    const retry_after = Math.max(1, Math.ceil((Number(after.retry_at) - Date.now()) / 1000));
    const why = explainFailure(entry, after.failure ?? 'unreachable');
    throw new Problem('provider_unavailable', `The token cannot be refreshed. ${why}`, { retry_after });
  }

  /** Every provider call passes here, so this is one query. */
  async #read(grant: AttemptGrant, provider: string): Promise<Held> {
    if (!Object.hasOwn(grant.connections, provider)) {
      throw new Problem('invalid_grant', `The grant names no connection to ${provider}.`);
    }
    const [held] = await this.db.prepared<Held>`
      SELECT connections.*, enabled_scopes FROM connections LEFT JOIN scope_switches USING (provider)
      WHERE id = ${grant.connections[provider]}::uuid AND provider = ${provider}
        AND workspace_id = ${grant.workspace_id} AND assistant = ${grant.assistant}
        AND owner_id IN (${SHARED}, ${grant.personal ?? SHARED})`;
    if (!held) throw mustReconnect(provider, 'was removed or replaced');
    if (held.broken) throw mustReconnect(provider, 'has ended', isPasted(held));
    return held;
  }
}

function mustReconnect(provider: string, what: string, pasted = false): Problem {
  const detail = `The connection to ${provider} ${what}. A person must ${pasted ? 'paste a new token' : 'connect again'}.`;
  return new Problem('credential_missing', detail);
}
