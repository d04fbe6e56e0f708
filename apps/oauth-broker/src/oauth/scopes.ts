import { isWriteScope, type Provider } from '@tokenward/catalog';

const OFFLINE_ACCESS = 'offline_access';

/** The `scope` parameter for the manifest's scope ids. */
export function scopeParameter(provider: Provider, scopes: readonly string[]): string {
  return scopes.map((scope) => spelling(provider, scope)).join(provider.oauth.scope_separator);
}

/** Those of `asked` that a token reply grants. A reply that names no scopes grants what was asked. */
export function grantedScopes(
  provider: Provider,
  asked: readonly string[],
  reply: { scope?: string; refreshable: boolean },
): string[] {
  const named = reply.scope?.split(/[ ,]+/);
  return asked.filter(
    (scope) =>
      !named || named.includes(spelling(provider, scope)) || (scope === OFFLINE_ACCESS && reply.refreshable),
  );
}

/** The scopes that may be used: every one that only reads, and those that write if the operator listed them. */
export function enabledScopes(provider: Provider, listed: readonly string[]): string[] {
  return Object.entries(provider.scopes)
    .filter(([id, scope]) => !isWriteScope(scope) || listed.includes(id))
    .map(([id]) => id);
}

function spelling(provider: Provider, scope: string): string {
  return provider.scopes[scope]?.provider_scope ?? scope;
}
