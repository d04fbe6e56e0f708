import { type Catalog, CLIENT_ID_SEGMENT, type Provider, type Route } from '@tokenward/catalog';
import type { ActionContract, Authorization, Manifest } from '@tokenward/contracts';
import type { ParsedCall } from './frame.js';
import { lenientSegments, matchesPath } from './paths.js';
import { refuse, type Verdict } from './refusal.js';

export interface IntegrationUse {
  provider: string;
  /** The declared scopes that open the route and whose gate is met. The caller checks that one was granted. */
  scopes: string[];
}

type ScopedRoute = Route & { scope: string };
type Target = Pick<ParsedCall, 'method' | 'url' | 'segments'>;

/** The Integration whose bearer goes on the call. There is none unless the Action declares one for the host. */
export function chooseIntegration(
  call: ParsedCall,
  { manifest, action, catalog }: { manifest: Manifest; action: ActionContract; catalog: Catalog },
  held: Authorization | undefined,
): Verdict<IntegrationUse | undefined> {
  const verdicts = action.integrations.flatMap((id) => {
    const provider = catalog.get(id);
    if (!provider?.api_hosts.includes(call.url.hostname)) return [];
    // In format 2 the plan asks for the route's authorization.
    const opens = (gate: Authorization) =>
      manifest.shimpz.spec === 2 || gate === held || (gate === 'approval' && held !== undefined);
    return judge(call, provider, manifest.integrations[id]?.scopes ?? [], opens);
  });
  return verdicts.find((verdict) => verdict.ok) ?? verdicts[0] ?? { ok: true, value: undefined };
}

/** The routes that a server could take the call for. An ambiguous path opens none, but may still be a write. */
export function catalogRoutes(call: Target, catalog: Catalog): Route[] {
  const segments = call.segments ?? lenientSegments(call.url);
  return [...catalog.values()].flatMap((provider) => matchingRoutes({ ...call, segments }, provider));
}

function judge(
  call: ParsedCall,
  provider: Provider,
  declaredScopes: string[],
  opens: (gate: Authorization) => boolean,
): Verdict<IntegrationUse> {
  const opened = (routes: ScopedRoute[]) =>
    ({ ok: true, value: { provider: provider.id, scopes: scopesOf(routes) } }) as const;

  const known = matchingRoutes(call, provider);
  if (known.length === 0) {
    return refuse('route_not_allowed', `No reviewed route of ${provider.name} has this method and path.`);
  }
  const declared = known.filter((route) => declaredScopes.includes(route.scope));
  if (declared.length === 0) {
    return refuse(
      'scope_not_declared',
      `The manifest must declare the scope ${scopesOf(known).join(' or ')}.`,
    );
  }

  // The bearer carries every declared scope, so a read route never excuses a write route that also matches.
  const writes = declared.filter((route) => route.access === 'write');
  if (writes.length === 0) return opened(declared);

  const met = writes.filter(({ authorization }) => opens(authorization));
  if (met.length > 0) return opened(met);
  const gates = new Set(writes.map((route) => route.authorization));
  return refuse(
    'write_not_authorized',
    `The Action must declare and obtain ${[...gates].join(' or ')} first.`,
  );
}

function matchingRoutes(call: Target, provider: Provider): ScopedRoute[] {
  const host = call.url.hostname;
  if (!provider.api_hosts.includes(host) || isOAuthEndpoint(call, provider)) return [];
  return Object.entries(provider.scopes).flatMap(([scope, { routes }]) =>
    routes
      .filter((route) => route.method === call.method && (route.host ?? host) === host)
      .filter((route) => matchesPath(route.path, call.segments))
      .map((route) => ({ ...route, scope })),
  );
}

/** Servers may ignore letter case, `;parameters` and a `.json` suffix, so each of those counts as the endpoint. */
function isOAuthEndpoint({ url, segments = [] }: Target, { oauth }: Provider): boolean {
  const target = [url.hostname, ...segments.map((segment) => segment.toLowerCase().replace(/;.*/s, ''))];
  return [oauth.authorization_url, oauth.token_url, oauth.revocation?.url].some((endpoint) => {
    const parts = endpoint?.toLowerCase().split('/').slice(2).filter(Boolean);
    return (
      parts?.length === target.length &&
      parts.every((part, index) => part === CLIENT_ID_SEGMENT || `${target[index]}.`.startsWith(`${part}.`))
    );
  });
}

function scopesOf(routes: ScopedRoute[]): string[] {
  return [...new Set(routes.map((route) => route.scope))];
}
