import type { Authorization, HttpMethod } from '@tokenward/contracts';

export type Route = {
  method: HttpMethod;
  /** `*` stands for one path segment. */
  path: string;
  /** One of the provider's API hosts. Without it, the route is open on all of them. */
  host?: string;
} & ({ access: 'read' } | { access: 'write'; authorization: Authorization });

export interface Scope {
  /** What a person agrees to, in one sentence. */
  description: string;
  /** The provider's own name for the scope, where it differs from the manifest's. */
  provider_scope?: string;
  routes: Route[];
}

/** One way in which a provider says that an access token no longer works. */
export interface DeadTokenRule {
  status: number;
  /** Narrows the rule to JSON bodies that hold one of `values` at the JSON pointer. */
  body?: { pointer: string; values: (string | number)[] };
}

export interface Provider {
  /** The name of its file, and its key in a manifest. */
  id: string;
  name: string;
  /** The only hosts that receive its bearer. */
  api_hosts: string[];
  oauth: {
    authorization_url: string;
    token_url: string;
    revocation_url?: string;
    client_auth: 'basic' | 'post';
    /** Joins the scopes of an authorization request. */
    scope_separator: ' ' | ',';
  };
  dead_token: DeadTokenRule[];
  /** By the manifest's name for each. Look up an outside name with `Object.hasOwn`. */
  scopes: Record<string, Scope>;
}

export type Catalog = ReadonlyMap<string, Provider>;

export function isWriteScope(scope: Scope): boolean {
  return scope.routes.some((route) => route.access === 'write');
}
