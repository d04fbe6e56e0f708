import { createParamDecorator } from '@nestjs/common';
import type { Actor } from '@tokenward/contracts';
import type { Role } from '@tokenward/database';
import type { FastifyRequest } from 'fastify';

export interface PersonCaller extends Actor {
  kind: 'person';
  credential: 'session' | 'stored';
  /** The one in the request's path, to which they belong. Empty on other routes. */
  workspace: string;
  /** By workspace. */
  roles: ReadonlyMap<string, Role>;
  operator: boolean;
  tokenHash: string;
}

export interface AgentCaller extends Actor {
  kind: 'agent';
  credential: 'key' | 'oauth' | 'audit';
  workspace: string;
  /** The person whose accounts it acts on. A service key has none. */
  owner: string | null;
  actions: string[];
  rateLimit: number;
  /** While it reaches many Actions, MCP lists the search tools in their place. */
  searches: boolean;
}

export type Caller = PersonCaller | AgentCaller;

declare module 'fastify' {
  interface FastifyRequest {
    caller?: Caller;
    /** For a reply that was held: the caller as they are now. It throws if they would no longer be let in. */
    admitAgain(): Promise<Caller>;
  }
}

/** The caller that the access guard let in. */
export const From = createParamDecorator(
  (_, context) => context.switchToHttp().getRequest<FastifyRequest>().caller,
);

/** The person for whom a caller acts. */
export const personOf = (caller: Caller): string | null =>
  caller.kind === 'agent' ? caller.owner : caller.id;

export function mayCall(caller: Caller, assistant: string, action: string): boolean {
  if (caller.kind === 'person' || caller.actions.length === 0) return true;
  return caller.actions.includes(`${assistant}/${action}`) || caller.actions.includes(`${assistant}/*`);
}
