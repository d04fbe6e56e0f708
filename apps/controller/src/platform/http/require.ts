import { Problem } from '@tokenward/service';
import type { Caller } from './caller.js';
import { holdersOf, may, type Permission } from './permissions.js';

/** For what takes more than its route's permission. `what` begins the refusal. */
export function requirePermission(caller: Caller, permission: Permission, what = 'This'): void {
  if (may(caller, permission)) return;
  const role = caller.kind === 'person' && caller.roles.get(caller.workspace);
  const yours =
    caller.credential === 'oauth'
      ? " An MCP client's access token is good only at /mcp."
      : role
        ? ` Your role is ${role}.`
        : '';
  throw new Problem('forbidden', `${what} needs ${holdersOf(permission)}.${yours}`);
}
