import { AUTHORIZATIONS, HTTP_METHODS } from '@tokenward/contracts';
import { closed, parser, type Parsed } from '@tokenward/schemas';
import Type from 'typebox';
import type { Provider, Route, Scope } from './provider.js';

const HOST = '([a-z0-9-]+\\.)+[a-z]+';
const Host = Type.String({ pattern: `^${HOST}$` });
const Endpoint = Type.String({ pattern: `^https://${HOST}(/[\\w.-]+)+$` });
const Text = Type.String({ minLength: 1 });

const RouteEntry = closed({
  method: Type.Enum(HTTP_METHODS),
  path: Type.String({ pattern: '^(/(\\*|[\\w$@-][\\w$@.:-]*))+$' }),
  host: Type.Optional(Host),
  access: Type.Enum(['read', 'write']),
  authorization: Type.Optional(Type.Enum(AUTHORIZATIONS)),
});

const DeadTokenEntry = closed({
  status: Type.Integer({ minimum: 200, maximum: 599 }),
  body: Type.Optional(
    closed({
      pointer: Type.String({ pattern: '^(/[^/~]+)+$' }),
      values: Type.Array(Type.Union([Type.String(), Type.Number()]), { minItems: 1 }),
    }),
  ),
});

const parseFile = parser(
  closed({
    name: Text,
    api_hosts: Type.Array(Host, { minItems: 1, uniqueItems: true }),
    oauth: closed({
      authorization_url: Endpoint,
      token_url: Endpoint,
      revocation_url: Type.Optional(Endpoint),
      client_auth: Type.Enum(['basic', 'post']),
      scope_separator: Type.Enum([' ', ',']),
    }),
    dead_token: Type.Array(DeadTokenEntry, { minItems: 1 }),
    scopes: Type.Record(
      Type.String(),
      closed({ description: Text, provider_scope: Type.Optional(Text), routes: Type.Array(RouteEntry) }),
    ),
  }),
  'provider',
);

/** Checks the contents of one provider's file. The problem names the field. */
export function parseProvider(id: string, data: unknown): Parsed<Provider> {
  const file = parseFile(data);
  if (!file.ok) return file;

  const scopes: Record<string, Scope> = {};
  for (const [name, scope] of Object.entries(file.value.scopes)) {
    const routes: Route[] = [];
    for (const [index, { access, authorization, ...route }] of scope.routes.entries()) {
      const refuse = (problem: string) =>
        ({ ok: false, problem: `provider.scopes.${name}.routes.${index}.${problem}` }) as const;
      if (route.host && !file.value.api_hosts.includes(route.host))
        return refuse('host must be in api_hosts');
      if (access === 'write' && authorization) routes.push({ ...route, access, authorization });
      else if (access === 'read' && !authorization) routes.push({ ...route, access });
      else return refuse('authorization must be set on a write, and only on a write');
    }
    scopes[name] = { ...scope, routes };
  }
  return { ok: true, value: { id, ...file.value, scopes } };
}
