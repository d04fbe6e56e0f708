import { isWriteScope, type Provider } from '@tokenward/catalog';
import { type ActionContract, oauthProblem, REFRESH_INTERRUPTED } from '@tokenward/contracts';
import type { Connection } from '@tokenward/database';
import type { Integration } from '../assistants/assistants.schema.js';
import type { Release } from '../assistants/release.js';
import { serves } from './holdings.js';

export type ShownConnection = Omit<Connection, 'sealed_tokens'>;

interface Known {
  /** Absent if the operator has removed its file. */
  provider?: Provider;
  connection?: ShownConnection;
  /** Those that the operator has switched on. */
  enabledScopes?: string[];
}

/** What is true of an Integration's connection, and what it cannot do. */
export function integrationView(
  { manifest, contract }: Pick<Release, 'manifest' | 'contract'>,
  id: string,
  { provider, connection, enabledScopes = [] }: Known,
): Omit<Integration, 'mode' | 'connected_by' | 'connect_url'> {
  const scopes = manifest.integrations[id]?.scopes ?? [];
  const works = connection && serves(manifest, connection);
  const routesOf = (names: string[]) => names.flatMap((name) => provider?.scopes[name]?.routes ?? []);
  const disabled_scopes = scopes.filter((name) => {
    const scope = provider?.scopes[name];
    return scope && isWriteScope(scope) && !enabledScopes.includes(name);
  });
  const missing_scopes = connection ? scopes.filter((name) => !connection.granted_scopes.includes(name)) : [];
  const usable = scopes.filter((name) => !missing_scopes.includes(name) && !disabled_scopes.includes(name));

  // An Action does not say which routes it calls, so any that could use a lost one is named.
  const open = new Set(routesOf(usable).map(keyOf));
  const lost = routesOf(scopes).filter((route) => !open.has(keyOf(route)));
  const isAffected = ({ integrations, effect }: ActionContract): boolean =>
    integrations.includes(id) && lost.some(({ access }) => access === 'read' || effect === 'mutating');

  const writes = contract.actions.some(
    ({ integrations, effect }) => integrations.includes(id) && effect === 'mutating',
  );
  const unconfirmed = routesOf(works && writes ? usable : []).flatMap((route) =>
    route.access === 'write' && (route.since ?? 1) > (connection?.routes_version ?? 1)
      ? [[keyOf(route), { method: route.method, path: route.path, title: route.title }] as const]
      : [],
  );
  const failure = connection?.failure;
  return {
    provider: id,
    scopes,
    state: works ? 'connected' : connection ? 'needs_reconnect' : 'not_connected',
    account: connection?.account_name ?? null,
    pasted: connection?.client_id === null,
    problem: failure === REFRESH_INTERRUPTED ? failure : works && failure ? oauthProblem(failure) : null,
    missing_scopes,
    disabled_scopes,
    affected_actions: contract.actions.filter(isAffected).map((action) => action.id),
    new_routes: [...new Map(unconfirmed).values()],
    connected_at: connection?.connected_at.toISOString() ?? null,
  };
}

const keyOf = ({ method, host = '', path }: { method: string; host?: string; path: string }): string =>
  `${method} ${host}${path}`;
