import { type Catalog, CLIENT_ID_SEGMENT, type Provider, type Route } from '@tokenward/catalog';
import type { ActionContract, Authorization, HttpMethod, Manifest } from '@tokenward/contracts';
import type { ParsedCall } from './frame.js';
import { matchesPath, readingsOf } from './paths.js';
import { refuse, type Verdict } from './refusal.js';

export interface IntegrationUse {
  provider: string;
  /** The declared scopes that open the route and whose gate is met. The caller checks that one was granted. */
  scopes: string[];
}

type WriteRoute = Extract<Route, { access: 'write' }>;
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

export function isCatalogRead(call: Target, catalog: Catalog): boolean {
  return [...catalog.values()].some((provider) =>
    matchingRoutes(call, provider).some(({ access }) => access === 'read'),
  );
}

/** The write routes that a server could take the call for. Servers answer a HEAD with the code for GET. */
export function catalogWrites(
  { method, url }: Pick<Target, 'method' | 'url'>,
  catalog: Catalog,
): WriteRoute[] {
  const routes = writesAt(url.hostname, method === 'HEAD' ? 'GET' : method, catalog);
  const readings = routes.length > 0 ? readingsOf(url) : [];
  return routes.filter(({ path }) => readings.some((segments) => matchesPath(path.toLowerCase(), segments)));
}

export function writesAt(host: string, method: HttpMethod, catalog: Catalog): WriteRoute[] {
  return [...catalog.values()]
    .flatMap(({ api_hosts, scopes }) => (api_hosts.includes(host) ? Object.values(scopes) : []))
    .flatMap(({ routes }) => routes.filter((route) => route.access === 'write'))
    .filter((route) => route.method === method && (route.host ?? host) === host);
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
