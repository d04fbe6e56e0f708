import type { Authorization, HttpMethod } from '@tokenward/contracts';
import type { OAuthEntry } from './oauth-entry.js';

export type Route = {
  method: HttpMethod;
  /** `*` stands for one path segment, and `#` for one that is all digits. */
  path: string;
  /** One of the provider's API hosts. Without it, the route is open on all of them. */
  host?: string;
} & ({ access: 'read' } | { access: 'write'; authorization: Authorization });

export interface Scope {
  /** What a person agrees to, in one sentence. */
  description: string;
  /** The provider's own name for the scope, where it differs from the manifest's. */
  provider_scope?: string;
  /** Wider scopes, in the provider's spelling, that a token reply names in place of this one. */
  implied_by?: string[];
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
  oauth: OAuthEntry;
  dead_token: DeadTokenRule[];
  /** By the manifest's name for each. Look up an outside name with `Object.hasOwn`. */
  scopes: Record<string, Scope>;
}

export type Catalog = ReadonlyMap<string, Provider>;

export function isWriteScope(scope: Scope): boolean {
  return scope.routes.some((route) => route.access === 'write');
}
