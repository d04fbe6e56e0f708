import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Problem } from '@tokenward/service';
import type { FastifyReply } from 'fastify';
import { type Caller, requestOf, requirePermission, specOf } from '../platform/http/index.js';
import { MCP_SCOPE, RESOURCE_METADATA } from '../platform/links.js';
import { Settings } from '../platform/settings.js';
import { Keys } from './keys.service.js';
import { Sessions } from './sessions.service.js';
import { isAccessToken, TOKEN_PREFIX } from './tokens.js';

/**
 * Finds out who calls, and lets them in if they have the route's permission. Only a bearer counts: a browser would
 * also send a cookie to whatever program serves another port of this host.
 */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly settings: Settings,
    private readonly keys: Keys,
    private readonly sessions: Sessions,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = requestOf(context);
    const permission = specOf(request)?.permission;
    if (!permission) throw new Problem('forbidden', 'This route does not say who may call it.');
    if (permission === 'public') return true;

    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '';
    const { workspace } = request.params;
    const caller = await this.#find(token, workspace);
    if (!caller && permission === 'mcp.call') this.#challenge(token, context.switchToHttp().getResponse());
    if (!caller) throw new Problem('unauthenticated', 'Sign in, or send a valid session token or agent key.');
    const belongs =
      caller.kind === 'agent' ? caller.workspace === workspace : caller.roles.has(caller.workspace);
    if (workspace !== undefined && !belongs) throw new Problem('not_found', 'There is no such workspace.');
    requirePermission(caller, permission);
    request.caller = caller;
    request.admitAgain = () => this.canActivate(context).then(() => request.caller ?? caller);
    return true;
  }

  #find(token: string, workspace: string | undefined): Promise<Caller | undefined> {
    if (isAccessToken(token)) return this.keys.findByAccessToken(token);
    return token.startsWith(TOKEN_PREFIX.key) ? this.keys.find(token) : this.sessions.find(token, workspace);
  }

  /** Tells an MCP client where to sign in. */
  #challenge(token: string, reply: FastifyReply): void {
    const challenge = `Bearer resource_metadata="${this.settings.publicUrl}${RESOURCE_METADATA}/mcp", scope="${MCP_SCOPE}"`;
    reply.header('www-authenticate', token ? `${challenge}, error="invalid_token"` : challenge);
  }
}
