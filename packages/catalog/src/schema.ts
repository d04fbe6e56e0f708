import { AUTHORIZATIONS, HTTP_METHODS, type Json, MCP_PROVIDER } from '@tokenward/contracts';
import { closed, isDomain, own, parser, type Parsed } from '@tokenward/schemas';
import Type from 'typebox';
import { destinationsOf } from './destinations.js';
import { HOST, OAuthEntry } from './oauth-entry.js';
import { parsePattern } from './pattern.js';
import type { Provider, Route, RouteTarget, Scope } from './provider.js';
import { parseLine } from './route-table.js';
import { IdentityEntry, Pointer, TokenEntry } from './token-entry.js';

export const SCOPE_ID = /^[a-z][a-z0-9_.-]{0,63}$/;
/** The broker sets these itself, or they would change how the answer comes back. */
const OWN_PARAMETER =
  /^(client_(id|secret)|code_challenge.*|redirect_uri|request(_uri)?|response_.*|scope|state)$/;

const PATH_PROBLEM =
  'must match the route grammar, as /v1/*/notes/#.json does, with one parameter to a segment and no query';

const Host = Type.String({ pattern: `^${HOST}$` });
const ProviderScope = Type.String({ pattern: '^[^\\s,]+$' });
const Text = Type.String({ minLength: 1 });

const Since = Type.Integer({ minimum: 1 });

const RouteEntry = closed({
  method: Type.Enum(HTTP_METHODS),
  path: Type.String(),
  host: Type.Optional(Host),
  access: Type.Enum(['read', 'write']),
  authorization: Type.Optional(Type.Enum(AUTHORIZATIONS)),
  graphql: Type.Optional(Type.Boolean()),
  mutations: Type.Optional(Type.Array(Text)),
  without: Type.Optional(Type.Array(Text)),
  title: Type.Optional(Text),
  cases: Type.Optional(
    Type.Array(
      closed({
        title: Text,
        when: Type.Optional(Type.Record(Type.String(), Type.Unsafe<Json>({}))),
        beside: Type.Optional(Type.Array(Text)),
      }),
    ),
  ),
  sample: Type.Optional(Type.Unsafe<Json>({})),
  bulk: Type.Optional(Text),
  since: Type.Optional(Since),
});

const ReplyEntry = closed({
  status: Type.Integer({ minimum: 200, maximum: 599 }),
  body: Type.Optional(
    closed({
      pointer: Pointer,
      values: Type.Array(Type.Union([Type.String(), Type.Number(), Type.Boolean()]), { minItems: 1 }),
    }),
  ),
});

const parseFile = parser(
  closed({
    name: Text,
    api_hosts: Type.Array(Host, { minItems: 1, uniqueItems: true }),
    oauth: Type.Optional(OAuthEntry),
    token: Type.Optional(TokenEntry),
    identity: Type.Optional(IdentityEntry),
    dead_token: Type.Array(ReplyEntry, { minItems: 1 }),
    write_rejected: Type.Optional(Type.Array(ReplyEntry)),
    write_unknown: Type.Optional(Type.Array(ReplyEntry)),
    resource: Type.Optional(
      closed({
        pointer: Type.Optional(Pointer),
        volatile: Type.Optional(Type.Array(Text)),
        put_creates: Type.Optional(Type.Boolean()),
      }),
    ),
    secrets: Type.Optional(
      closed({
        members: Type.Optional(Type.Array(Text)),
        links: Type.Optional(Type.Record(Type.String(), Host)),
        files: Type.Optional(Type.Array(Text)),
        integration_only: Type.Optional(Type.Boolean()),
        headers: Type.Optional(Type.Array(Type.String({ pattern: '^[a-z0-9-]+$' }))),
      }),
    ),
    odata: Type.Optional(Type.Boolean()),
    closed_fields: Type.Optional(Type.Array(Text)),
    aliases: Type.Optional(
      Type.Array(closed({ paths: Type.Array(Text, { minItems: 2 }), since: Type.Optional(Since) })),
    ),
    route_table: Type.Optional(Type.Array(Type.String())),
    scopes: Type.Record(
      Type.String(),
      closed({
        description: Text,
        provider_scope: Type.Optional(ProviderScope),
        implied_by: Type.Optional(Type.Array(ProviderScope)),
        permissions: Type.Optional(Type.Array(Text)),
        routes: Type.Array(RouteEntry),
      }),
    ),
  }),
  'provider',
);

/** Checks the contents of one provider's file. The problem names the field. */
export function parseProvider(
  id: string,
  data: unknown,
  privateHosts: readonly string[] = [],
): Parsed<Provider> {
  if (id === MCP_PROVIDER) return { ok: false, problem: `the id ${id} is kept for remote MCP servers` };
  const file = parseFile(data);
  if (!file.ok) return file;

  const { oauth, token, identity, api_hosts } = file.value;
  if (!oauth && !token) return { ok: false, problem: 'provider must have oauth or token' };
  // An identity call carries the token, so it may go only to the provider's API hosts.
  if (
    [identity, identity?.for_token].some(
      (call) => call && !api_hosts.includes(URL.parse(call.url)?.host ?? ''),
    )
  )
    return { ok: false, problem: 'provider.identity.url must be on one of api_hosts' };
  const unlisted = destinationsOf(file.value).find((host) => !isDomain(host) && !privateHosts.includes(host));
  if (unlisted)
    return {
      ok: false,
      problem: `provider names ${unlisted}, which must be a public host on port 443, or be in TOKENWARD_PRIVATE_HOSTS`,
    };
  const taken = Object.keys(oauth?.authorization_parameters ?? {}).find((name) => OWN_PARAMETER.test(name));
  if (taken) return { ok: false, problem: `provider.oauth.authorization_parameters.${taken} cannot be set` };

  const scopes: Record<string, Scope> = {};
  for (const [name, scope] of Object.entries(file.value.scopes)) {
    if (!SCOPE_ID.test(name)) {
      const problem = `provider.scopes has the id ${JSON.stringify(name)}, which must be lowercase letters, digits, dots, dashes and underscores; put the provider's spelling in provider_scope`;
      return { ok: false, problem };
    }
    const routes: Route[] = [];
    for (const [index, { access, authorization, ...route }] of scope.routes.entries()) {
      const refuse = (problem: string) =>
        ({ ok: false, problem: `provider.scopes.${name}.routes.${index}.${problem}` }) as const;
      const problem = targetProblem(route, file.value.api_hosts);
      if (problem) return refuse(problem);
      const { method, path, host, graphql, ...notes } = route;
      if (access === 'read' && !authorization && Object.keys(notes).length > 0)
        return refuse('access must be write, for mutations, without, title, sample, bulk or since');
      if (route.mutations && !graphql) return refuse('graphql must be true, for mutations');
      if (route.bulk && !path.startsWith(`${route.bulk}/`))
        return refuse('bulk must be the start of its path');
      if (access === 'write' && authorization) routes.push({ ...route, access, authorization });
      else if (access === 'read' && !authorization) routes.push({ ...route, access });
      else return refuse('authorization must be set on a write, and only on a write');
    }
    scopes[name] = { ...scope, routes };
  }

  const { route_table = [], ...provider } = file.value;
  const shut: RouteTarget[] = [];
  for (const [index, text] of route_table.entries()) {
    const refuse = (problem: string) =>
      ({ ok: false, problem: `provider.route_table.${index}: ${problem}` }) as const;
    const line = parseLine(text);
    if (!line) return refuse('it must be like "GET /v1/notes read notes.read"');
    const problem = targetProblem('closed' in line ? line.closed : line.route, provider.api_hosts);
    if (problem) return refuse(problem);
    if ('closed' in line) shut.push(line.closed);
    else
      for (const name of line.scopes) {
        const scope = own(scopes, name);
        if (!scope) return refuse(`${name} is not one of the scopes`);
        scope.routes.push(line.route);
      }
  }

  const odd = provider.aliases
    ?.flatMap(({ paths }) => paths)
    .find((path) => !isPath(path) || path.endsWith('/'));
  if (odd) return { ok: false, problem: `provider.aliases has ${odd}, which is not the start of a path` };
  const notPath = provider.secrets?.files?.find((file) => !isPath(file.replace(/\?.*/, '')));
  if (notPath) return { ok: false, problem: `provider.secrets.files has ${notPath}, which is not a path` };
  return { ok: true, value: { id, ...provider, closed: shut, scopes } };
}

/** Most of the catalog's paths are of this kind, and parsing them all would slow every command's start. */
const PLAIN_PATH = /^(\/([\w-]+|[*#]|\{\*\}))+$/;

const isPath = (path: string): boolean =>
  PLAIN_PATH.test(path) || (!/[?\s\\]/.test(path) && parsePattern(path) !== undefined);

function targetProblem({ path, host }: RouteTarget, hosts: string[]): string | undefined {
  if (!isPath(path)) return `path ${PATH_PROBLEM}`;
  return host && !hosts.includes(host) ? 'host must be in api_hosts' : undefined;
}
