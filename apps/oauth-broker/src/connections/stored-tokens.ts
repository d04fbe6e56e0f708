import { LIMITS, Secret } from '@tokenward/contracts';
import type { Connection } from '@tokenward/database';
import type { HeldTokens, IssuedTokens } from '../oauth/oauth.js';
import type { Place, Vault } from '@tokenward/signing';
import { ownedPlace } from '../owned-place.js';

/** A token must outlast Team's keeping it, and then one call. */
const REFRESH_MARGIN_MS = LIMITS.bearerKeptMs + LIMITS.fetchTimeoutMs;
/** Keeps an absurd `expires_in` within what a date can hold. */
const LONGEST_LIFE_MS = 10 * 365 * 86_400_000;

/** How long the provider's last word on a connection is taken to hold. */
export const CHECK_MS = 3_600_000;

/** The place of a connection: one Integration of one installed Assistant, for everybody or for one person. */
export type Slot = Pick<Connection, 'workspace_id' | 'assistant' | 'provider' | 'owner_id'>;
export type Identity = Slot & Pick<Connection, 'id'>;

export const NO_LEASE = { lease_holder: null, lease_until: null };

export function slotOf({ workspace_id, assistant, provider, owner_id }: Slot): Slot {
  return { workspace_id, assistant, provider, owner_id };
}

/** The columns of a connection that holds newly issued tokens. */
export function tokenColumns(vault: Vault, connection: Identity, issued: IssuedTokens) {
  return {
    sealed_tokens: sealTokens(vault, connection, issued),
    client_id: issued.clientId,
    granted_scopes: issued.scopes,
    ...scheduleOf(issued),
    ...NO_LEASE,
    broken: false,
    failure: null,
    failures: 0,
    retry_at: null,
  };
}

/** The columns of a connection that holds a token which a person pasted. Its end is not known. */
export function pastedColumns(vault: Vault, connection: Identity, access: Secret) {
  return {
    sealed_tokens: sealTokens(vault, connection, { access, redirectUri: '' }),
    client_id: null,
    check_at: new Date(Date.now() + CHECK_MS),
  };
}

export const isPasted = ({ client_id }: Pick<Connection, 'client_id'>): boolean => client_id === null;

function sealTokens(
  vault: Vault,
  connection: Identity,
  { access, refresh, redirectUri }: HeldTokens,
): string {
  const pair = JSON.stringify({ access: access.reveal(), refresh: refresh?.reveal(), redirectUri });
  return vault.seal(connectionPlace(connection), new Secret(pair));
}

export function openTokens(
  vault: Vault,
  connection: Identity & Pick<Connection, 'sealed_tokens'>,
): HeldTokens {
  const pair = vault.open(connectionPlace(connection), connection.sealed_tokens).reveal();
  const { access, refresh, redirectUri } = JSON.parse(pair) as {
    access: string;
    refresh?: string;
    redirectUri: string;
  };
  return { access: new Secret(access), refresh: refresh ? new Secret(refresh) : undefined, redirectUri };
}

/** A token is used for at least half its life, or a short-lived one would be refreshed on every call. */
function scheduleOf({
  issuedAt,
  lifeSeconds,
  refresh,
}: IssuedTokens): Pick<Connection, 'expires_at' | 'refresh_at' | 'check_at'> {
  const check_at = new Date(issuedAt + CHECK_MS);
  if (lifeSeconds === undefined) return { expires_at: null, refresh_at: null, check_at };
  const life = Math.min(lifeSeconds * 1000, LONGEST_LIFE_MS);
  const end = issuedAt + life;
  return {
    expires_at: new Date(end),
    refresh_at: refresh ? new Date(end - Math.min(REFRESH_MARGIN_MS, life / 2)) : null,
    check_at: refresh ? check_at : new Date(Math.min(end, Number(check_at))),
  };
}

export function connectionPlace({ id, workspace_id, assistant, provider, owner_id }: Identity): Place {
  return ownedPlace(['connections', id, workspace_id, assistant, provider], owner_id);
}
