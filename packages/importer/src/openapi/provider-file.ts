import { type Catalog, parseProvider, type Route, routePath, SCOPE_ID } from '@tokenward/catalog';
import { isSafeMethod } from '@tokenward/contracts';
import { own } from '@tokenward/schemas';
import { uniqueIds } from '../ids.js';
import { type Table, tableOf, textOf } from '../loose.js';
import { plainText } from '../text.js';
import type { Api } from './assemble.js';
import type { Draft } from './draft.js';
import type { Scheme, Security } from './security.js';

/** A route is written out under each of its scopes, so a small description could make a huge file. */
const MOST_ROUTES = 50_000;

function codeFlowOf({ table }: Scheme): Table | undefined {
  const flow = table.flow === 'accessCode' ? table : tableOf(tableOf(table.flows).authorizationCode);
  return table.type === 'oauth2' && textOf(flow.authorizationUrl) && textOf(flow.tokenUrl) ? flow : undefined;
}

export interface ProviderFile {
  id: string;
  file: Table;
}

/** A provider file for the description's authorization code flow, if it has one, or why the catalog cannot take that. */
export function providerFileOf(
  api: Api,
  drafts: () => Draft[],
  security: Security,
  catalog: Catalog,
): ProviderFile | string | undefined {
  const id = catalog.has(api.id) ? `own-${api.id}` : api.id;
  const file = [...security.schemes.values()].some(codeFlowOf) && contentsOf(api.name, drafts(), security);
  if (!file) return undefined;
  const refusal = (problem: string): string =>
    `The description's OAuth flow gives no provider file: ${plainText(problem, 300)}.`;
  if (typeof file === 'string') return refusal(file);
  const parsed = parseProvider(id, file, catalog.privateHosts);
  return parsed.ok ? { id, file } : refusal(parsed.problem);
}

function contentsOf(name: string, drafts: Draft[], security: Security): Table | string | undefined {
  const usesOf = (scheme: Scheme) =>
    drafts.flatMap((draft) => {
      const lists = security
        .requirementsOf(draft.operation)
        .flatMap((each) => (each.has(scheme) ? [each.get(scheme) ?? []] : []));
      const path = routePath(draft.path);
      return lists.length > 0 && path ? { draft, path, scopes: [...new Set(lists.flat())] } : [];
    });
  const [best] = [...security.schemes.values()]
    .filter(codeFlowOf)
    .slice(0, 16)
    .map((scheme) => ({ flow: codeFlowOf(scheme) ?? {}, uses: usesOf(scheme) }))
    .sort((a, b) => b.uses.length - a.uses.length);
  const [first] = best?.uses ?? [];
  if (!best || !first) return undefined;
  if (best.uses.reduce((sum, { scopes }) => sum + scopes.length, 0) > MOST_ROUTES)
    return `its scopes would list over ${MOST_ROUTES.toLocaleString('en')} routes`;

  const hosts = [...new Set(best.uses.map(({ draft }) => draft.host))];
  const routes = routesByScope(
    best.uses.map(({ draft, path, scopes }) => {
      const { method } = draft.request;
      const target = { method, path, ...(hosts.length > 1 && { host: draft.host }) };
      const route: Route = isSafeMethod(method)
        ? { ...target, access: 'read' }
        : { ...target, access: 'write', authorization: 'approval' };
      return { route, scopes };
    }),
  );

  const spelled = [...routes.keys()];
  const ids = uniqueIds(spelled, (scope) => scope.replace(/^https?:\/\/[^/]*\/(auth\/)?(?=.)/, ''));
  const scopes = spelled.map((scope) => {
    const id = SCOPE_ID.test(scope) ? scope : (ids.get(scope) ?? scope);
    const description =
      plainText(own(tableOf(best.flow.scopes), scope), 200) || `Use ${name} with the scope ${id}.`;
    return [
      id,
      {
        description,
        ...(id !== scope && { provider_scope: scope }),
        routes: routes.get(scope),
      },
    ];
  });
  const endpoint = (url: unknown): URL | null => URL.parse(String(url), `https://${first.draft.host}/`);
  const [authorization, token] = [endpoint(best.flow.authorizationUrl), endpoint(best.flow.tokenUrl)];
  if (!authorization || !token) return undefined;
  return {
    name,
    api_hosts: hosts,
    oauth: {
      authorization_url: authorization.origin + authorization.pathname,
      token_url: token.origin + token.pathname,
      client_auth: 'basic',
      scope_separator: ' ',
      ...(best.uses.every((use) => use.scopes.length === 0) && { scopes_in_app: true }),
      ...(authorization.search && {
        authorization_parameters: Object.fromEntries(authorization.searchParams),
      }),
    },
    dead_token: [{ status: 401 }],
    scopes: Object.fromEntries(scopes),
  };
}

/**
 * A route goes under every scope that its operation names, since descriptions mostly list scopes of which any will do. One
 * that names none takes any token, so it joins the widest scope of its kind, or else `read` or `write`.
 */
function routesByScope(uses: { route: Route; scopes: string[] }[]): Map<string, Route[]> {
  const byScope = new Map<string, Map<string, Route>>();
  const add = (scope: string, route: Route) =>
    byScope.set(scope, (byScope.get(scope) ?? new Map<string, Route>()).set(JSON.stringify(route), route));
  for (const { route, scopes } of uses) for (const scope of scopes) add(scope, route);

  const named = [...byScope]
    .sort(([, a], [, b]) => b.size - a.size)
    .map(([scope, routes]) => ({
      scope,
      writes: [...routes.values()].some(({ access }) => access === 'write'),
    }));
  const [reading, writing] = [false, true].map(
    (kind) => (named.find(({ writes }) => writes === kind) ?? named[0])?.scope,
  );
  for (const { route, scopes } of uses)
    if (scopes.length === 0) add((route.access === 'write' ? writing : reading) ?? route.access, route);
  return new Map([...byScope].map(([scope, routes]) => [scope, [...routes.values()]]));
}
