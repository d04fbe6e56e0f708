import { createParamDecorator } from '@nestjs/common';
import type { Role } from '@tokenward/database';
import type { FastifyRequest } from 'fastify';

export interface PersonCaller {
  kind: 'person';
  id: string;
  email: string;
  operator: boolean;
  /** By workspace. */
  roles: ReadonlyMap<string, Role>;
  tokenHash: string;
  stored: boolean;
}

export interface AgentCaller {
  kind: 'agent';
  id: string;
  name: string;
  workspace: string;
  actions: string[];
  rateLimit: number;
}

export type Caller = PersonCaller | AgentCaller;

declare module 'fastify' {
  interface FastifyRequest {
    caller?: Caller;
  }
}

/** The caller that the access guard let in. */
export const From = createParamDecorator(
  (_, context) => context.switchToHttp().getRequest<FastifyRequest>().caller,
);

export function mayCall(caller: Caller, assistant: string, action: string): boolean {
  if (caller.kind === 'person' || caller.actions.length === 0) return true;
  return caller.actions.includes(`${assistant}/${action}`) || caller.actions.includes(`${assistant}/*`);
}

/** Narrows a lookup to what the caller may see: an agent key sees only what it made. */
export function visibleTo(caller: Caller, workspace: string): { workspace_id: string; caller_id?: string } {
  return caller.kind === 'agent'
    ? { workspace_id: workspace, caller_id: caller.id }
    : { workspace_id: workspace };
}
