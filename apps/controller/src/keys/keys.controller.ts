import { Body, Controller, Param } from '@nestjs/common';
import { auditEvent } from '@tokenward/contracts';
import { type AgentKey, Database } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import { AuditLog } from '../audit/audit-log.js';
import { From, type PersonCaller } from '../http/caller.js';
import { listOf, type Page, whole } from '../http/paging.js';
import { Route, WORKSPACE } from '../http/route.js';
import { newToken } from '../http/tokens.js';
import { Journal } from '../operations/journal.js';
import { Settings } from '../settings.js';
import { CreatedKey, Key, NewKey } from './keys.api.js';

@Controller()
export class KeysController {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly journal: Journal,
  ) {}

  @Route('POST', `${WORKSPACE}/keys`, {
    who: 'person',
    summary: 'Make an agent key',
    body: NewKey,
    status: 201,
    reply: CreatedKey,
  })
  async create(
    @From() caller: PersonCaller,
    @Param('workspace') workspace_id: string,
    @Body() body: NewKey,
  ): Promise<CreatedKey> {
    const { name, actions = [], rate_limit = 600 } = body;
    const expires_at = body.expires_at === undefined ? null : new Date(body.expires_at);
    if (expires_at && !(expires_at > new Date()))
      throw new Problem('invalid_request', 'body.expires_at must be a time in the future.');
    const { token, hash } = newToken('key');
    const key = await this.db.agentKey.create({
      data: { workspace_id, name, actions, rate_limit, expires_at, key_hash: hash },
    });
    await this.audit.append([
      auditEvent(workspace_id, 'key.created', { actor: caller.id, key: key.id, name, actions }),
    ]);
    return { ...view(key), key: token, mcp_url: `${this.settings.publicUrl}/mcp` };
  }

  @Route('GET', `${WORKSPACE}/keys`, { who: 'person', summary: 'List the agent keys', reply: listOf(Key) })
  async list(@Param('workspace') workspace_id: string): Promise<Page<Key>> {
    const keys = await this.db.agentKey.findMany({
      where: { workspace_id, revoked_at: null },
      orderBy: { created_at: 'asc' },
    });
    return whole(keys.map(view));
  }

  @Route('DELETE', `${WORKSPACE}/keys/:id`, { who: 'person', summary: 'Revoke an agent key', status: 204 })
  async revoke(
    @From() caller: PersonCaller,
    @Param('workspace') workspace_id: string,
    @Param('id') id: string,
  ): Promise<void> {
    const { count } = await this.db.agentKey.updateMany({
      where: { workspace_id, id, revoked_at: null },
      data: { revoked_at: new Date() },
    });
    if (count === 0) throw new Problem('not_found', 'There is no such key.');
    await this.audit.append([auditEvent(workspace_id, 'key.revoked', { actor: caller.id, key: id })]);
    await this.journal.cancel({ workspace_id, caller_id: id }, 'Its agent key was revoked.');
  }
}

function view({ id, name, actions, rate_limit, expires_at, created_at }: AgentKey): Key {
  return {
    id,
    name,
    actions: actions.length > 0 ? actions : null,
    rate_limit,
    expires_at: expires_at?.toISOString() ?? null,
    created_at: created_at.toISOString(),
  };
}
