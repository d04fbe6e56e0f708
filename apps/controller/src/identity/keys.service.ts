import { Injectable } from '@nestjs/common';
import { auditEvent, by } from '@tokenward/contracts';
import { type AgentKey, Database } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import { sha256 } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import type { AgentCaller, Caller, PersonCaller } from '../platform/http/caller.js';
import { Settings } from '../platform/settings.js';
import type { CreatedKey, Key, NewKey } from './keys.schema.js';
import { newToken } from './tokens.js';

@Injectable()
export class Keys {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly queues: Queues,
  ) {}

  /** Read afresh for every request, so that a revoked key stops at once. */
  async find(token: string): Promise<AgentCaller | undefined> {
    const [key] = await this.db
      .prepared<AgentKey>`SELECT * FROM agent_keys WHERE key_hash = ${sha256(token)}`;
    if (!key || key.revoked_at || (key.expires_at && key.expires_at <= new Date())) return undefined;
    const { id, name, workspace_id: workspace, actions, rate_limit: rateLimit } = key;
    return { kind: 'agent', credential: 'key', id, name, workspace, actions, rateLimit };
  }

  /** Counts a call or an upload against a key's rate limit, and refuses one that is over it. */
  async countRequest(caller: Caller): Promise<void> {
    if (caller.kind !== 'agent') return;
    const { consumedPoints, msBeforeNext } = await this.queues.count(caller.id).catch(() => {
      throw new Problem('unavailable', 'The queue does not answer.');
    });
    if (consumedPoints <= caller.rateLimit) return;
    const retry_after = Math.ceil(msBeforeNext / 1000);
    throw new Problem('rate_limited', `This key may make ${caller.rateLimit} calls a minute.`, {
      retry_after,
    });
  }

  async create(caller: PersonCaller, body: NewKey): Promise<CreatedKey> {
    const { name, actions = [], rate_limit = 600 } = body;
    const expires_at = body.expires_at === undefined ? null : new Date(body.expires_at);
    if (expires_at && !(expires_at > new Date()))
      throw new Problem('invalid_request', 'body.expires_at must be a time in the future.');
    const { token, hash } = newToken('key');
    const data = { workspace_id: caller.workspace, name, actions, rate_limit, expires_at, key_hash: hash };
    return this.db.change(async (tx, audit) => {
      const key = await tx.agentKey.create({ data });
      audit(auditEvent(caller.workspace, 'key.created', { ...by(caller), key: key.id, name, actions }));
      return { ...view(key), key: token, mcp_url: `${this.settings.publicUrl}/mcp` };
    });
  }

  async list(workspace_id: string): Promise<Key[]> {
    const where = { workspace_id, revoked_at: null };
    return (await this.db.agentKey.findMany({ where, orderBy: { created_at: 'asc' } })).map(view);
  }

  revoke(caller: PersonCaller, id: string): Promise<void> {
    return this.db.change(async (tx, audit) => {
      const where = { workspace_id: caller.workspace, id, revoked_at: null };
      const [key] = await tx.agentKey.updateManyAndReturn({ where, data: { revoked_at: new Date() } });
      if (!key) throw new Problem('not_found', 'There is no such key.');
      audit(auditEvent(caller.workspace, 'key.revoked', { ...by(caller), key: id, name: key.name }));
    });
  }
}

function view({ id, name, actions, rate_limit, expires_at, created_at }: AgentKey): Key {
  const times = { expires_at: expires_at?.toISOString() ?? null, created_at: created_at.toISOString() };
  return { id, name, actions: actions.length > 0 ? actions : null, rate_limit, ...times };
}
