import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { type AgentKey, Database } from '@tokenward/database';
import { sha256 } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import type { FastifyRequest } from 'fastify';
import { SESSION_COOKIE, Sessions } from '../people/sessions.js';
import { Settings } from '../settings.js';
import type { AgentCaller, Caller } from './caller.js';
import { AUDIENCES, type RouteSpec, specOf } from './route.js';
import { TOKEN_PREFIX } from './tokens.js';

/** Finds out who calls, and lets in only the audience that the route declares. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly sessions: Sessions,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const who = specOf(context)?.who;
    if (!who) throw new Problem('forbidden', 'This route does not say who may call it.');
    if (who === 'anyone') return true;

    const request = context.switchToHttp().getRequest<FastifyRequest<{ Params: { workspace?: string } }>>();
    const { origin = this.settings.publicUrl } = request.headers;
    // MCP asks for this check, against DNS rebinding.
    if (who === 'agent' && origin !== this.settings.publicUrl) throw fromElsewhere();
    const caller = await this.identify(request);
    if (!caller) throw new Problem('unauthenticated', 'Sign in, or send a valid session token or agent key.');
    const { workspace } = request.params;
    if (workspace !== undefined && !belongs(caller, workspace)) {
      throw new Problem('not_found', 'There is no such workspace.');
    }
    if (!isOf(who, caller, workspace)) {
      throw new Problem(
        'forbidden',
        caller.kind === 'agent'
          ? 'This needs a signed-in person, not an agent key.'
          : `This is for: ${AUDIENCES[who]}`,
      );
    }
    request.caller = caller;
    return true;
  }

  private async identify({ headers, cookies, method }: FastifyRequest): Promise<Caller | undefined> {
    if (headers.authorization !== undefined) {
      const token = /^Bearer +(\S+)$/i.exec(headers.authorization)?.[1] ?? '';
      return token.startsWith(TOKEN_PREFIX.key) ? this.findKey(token) : this.sessions.find(token);
    }
    const token = cookies[SESSION_COOKIE];
    if (!token) return undefined;
    // SameSite=Lax still sends the cookie from a sibling subdomain, or from another port of this host.
    const fromOurPage =
      headers['sec-fetch-site'] === 'same-origin' || headers.origin === this.settings.publicUrl;
    if (method !== 'GET' && !fromOurPage) throw fromElsewhere();
    return this.sessions.find(token);
  }

  private async findKey(token: string): Promise<AgentCaller | undefined> {
    const [key] = await this.db
      .prepared<AgentKey>`SELECT * FROM agent_keys WHERE key_hash = ${sha256(token)}`;
    if (!key || key.revoked_at || (key.expires_at && key.expires_at <= new Date())) return undefined;
    return {
      kind: 'agent',
      id: key.id,
      name: key.name,
      workspace: key.workspace_id,
      actions: key.actions,
      rateLimit: key.rate_limit,
    };
  }
}

const fromElsewhere = (): Problem => new Problem('forbidden', 'The request came from another site.');

function belongs(caller: Caller, workspace: string): boolean {
  return caller.kind === 'agent' ? caller.workspace === workspace : caller.roles.has(workspace);
}

function isOf(who: Exclude<RouteSpec['who'], 'anyone'>, caller: Caller, workspace = ''): boolean {
  if (caller.kind === 'agent') return who === 'agent' || who === 'either';
  switch (who) {
    case 'agent':
      return false;
    case 'either':
    case 'person':
      return true;
    case 'present':
      return !caller.stored;
    case 'owner':
      return !caller.stored && caller.roles.get(workspace) === 'owner';
    case 'operator':
      return !caller.stored && caller.operator;
  }
}
