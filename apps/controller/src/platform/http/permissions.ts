import type { Role } from '@tokenward/database';
import type { Caller } from './caller.js';

/**
 * `session` is a person who has signed in. `stored` is the token of `tokenward login`, which a local agent can read.
 * `oauth` is an MCP client's access token, and `audit` a service key that only reads the log.
 */
export type Credential = Caller['credential'];

interface Rule {
  /** `person` has an account. A role is the least that is needed in the path's workspace; a key counts as a user. */
  role: 'person' | Role | 'operator';
  credentials: readonly Credential[];
}

const SESSION = ['session'] as const;
const PERSON = ['session', 'stored'] as const;

/**
 * Who may do what. Only a session may do anything that widens what an agent can do. A route for users reaches only what
 * is the caller's own, unless they also have one of the permissions that reach further.
 */
export const PERMISSIONS = {
  'account.read': { role: 'person', credentials: PERSON },
  'account.change': { role: 'person', credentials: SESSION },
  'connections.complete': { role: 'person', credentials: SESSION },

  'assistants.read': { role: 'user', credentials: [...PERSON, 'key'] },
  'operations.call': { role: 'user', credentials: [...PERSON, 'key'] },
  'mcp.call': { role: 'user', credentials: ['key', 'oauth'] },
  'key.read': { role: 'user', credentials: ['key', 'audit'] },
  'own.read': { role: 'user', credentials: PERSON },
  'own.revoke': { role: 'user', credentials: PERSON },
  'own.rules': { role: 'user', credentials: SESSION },
  'keys.create': { role: 'user', credentials: SESSION },
  'connections.begin': { role: 'user', credentials: SESSION },
  'operations.answer': { role: 'user', credentials: SESSION },

  /** Its people and keys, and all that is done on shared accounts. */
  'workspace.read': { role: 'member', credentials: PERSON },
  'audit.read': { role: 'member', credentials: [...PERSON, 'audit'] },
  'assistants.install': { role: 'member', credentials: PERSON },
  'assistants.confirm': { role: 'member', credentials: SESSION },
  'shared.connect': { role: 'member', credentials: SESSION },
  'shared.revoke': { role: 'member', credentials: PERSON },

  /** That something was done on a personal account, and where it went, but never what was in it. */
  'workspace.oversee': { role: 'owner', credentials: [...PERSON, 'audit'] },
  /** To pause, and to revoke what is another person's. */
  'workspace.stop': { role: 'owner', credentials: PERSON },
  'workspace.manage': { role: 'owner', credentials: SESSION },
  'people.manage': { role: 'owner', credentials: SESSION },
  'tools.mark': { role: 'owner', credentials: SESSION },
  'rules.manage': { role: 'owner', credentials: SESSION },
  'webhooks.manage': { role: 'owner', credentials: SESSION },

  'installation.read': { role: 'operator', credentials: PERSON },
  'installation.manage': { role: 'operator', credentials: SESSION },
} as const satisfies Record<string, Rule>;

export type Permission = keyof typeof PERMISSIONS;

const RANKS: Role[] = ['user', 'member', 'owner'];

export const isAtLeast = (held: Role | undefined, needed: Role): boolean =>
  held !== undefined && RANKS.indexOf(held) >= RANKS.indexOf(needed);

export function may(caller: Caller, permission: Permission): boolean {
  const { role, credentials }: Rule = PERMISSIONS[permission];
  if (!credentials.includes(caller.credential)) return false;
  // An owner made it for exactly the permissions that name it.
  if (caller.credential === 'audit') return true;
  if (caller.kind === 'agent') return role === 'user';
  if (role === 'person') return true;
  return role === 'operator' ? caller.operator : isAtLeast(caller.roles.get(caller.workspace), role);
}

const ROLES = {
  person: 'a person',
  user: 'a person of the workspace',
  member: 'a member',
  owner: 'an owner',
  operator: 'an operator',
};

/** Who has a permission, in words. */
export function holdersOf(permission: Permission): string {
  const { role, credentials }: Rule = PERMISSIONS[permission];
  const holders: Record<Credential, string> = {
    session: `${ROLES[role]} who has signed in`,
    stored: 'the token that `tokenward login` stores for them',
    key: 'an agent key',
    oauth: "an MCP client's access token",
    audit: 'an audit key',
  };
  return credentials.map((credential) => holders[credential]).join(', or ');
}
