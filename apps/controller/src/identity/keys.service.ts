import { Injectable } from '@nestjs/common';
import { auditEvent, by } from '@tokenward/contracts';
import { type AgentKey, type Audit, Database, Prisma, type Transaction } from '@tokenward/database';
import { Batches, Queues } from '@tokenward/queue';
import { sha256 } from '@tokenward/schemas';
import { Log, Problem } from '@tokenward/service';
import { byTime } from '../platform/by-time.js';
import { containing, timeAndId } from '../platform/filters.js';
import {
  type AgentCaller,
  type Caller,
  may,
  type Page,
  pageBy,
  type PersonCaller,
  requirePermission,
} from '../platform/http/index.js';
import { refuseOverLimit } from '../platform/rate-limit.js';
import { Settings } from '../platform/settings.js';
import { holdRole } from './hold-role.js';
import type { CreatedKey, Key, KeysQuery, NewKey } from './keys.schema.js';
import { newToken } from './tokens.js';

const CALLER_COLUMNS = [
  'id',
  'name',
  'workspace_id',
  'owner_id',
  'actions',
  'rate_limit',
  'searches',
  'audit',
  'paused_by',
  'revoked_at',
  'expires_at',
  'last_used_at',
] as const;
type CallingKey = Pick<AgentKey, (typeof CALLER_COLUMNS)[number]>;
const FOR_CALLER = Prisma.raw(CALLER_COLUMNS.map((column) => `k.${column}`).join());

const MINUTE_MS = 60_000;

@Injectable()
export class Keys {
  readonly #lookups = new Batches(
    ([hash]: string[]) =>
      this.db.prepared<CallingKey>`SELECT ${FOR_CALLER} FROM agent_keys k WHERE key_hash = ${hash}`,
  );
  /** The keys whose last use is being stored. */
  readonly #noting = new Set<string>();

  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly log: Log,
  ) {}

  /** Read afresh for every request, so that a revoked key stops at once. */
  async find(token: string): Promise<AgentCaller | undefined> {
    const hash = sha256(token);
    const [key] = await this.#lookups.add(hash, hash);
    return this.#callerFor(key, key?.audit ? 'audit' : 'key');
  }

  /** The key that an MCP client's access token stands for. No token is issued for any audience but `/mcp`. */
  async findByAccessToken(token: string): Promise<AgentCaller | undefined> {
    const [key] = await this.db.prepared<CallingKey & { token_ends_at: Date }>`
      SELECT ${FOR_CALLER}, t.expires_at AS token_ends_at FROM oauth_records t JOIN agent_keys k ON k.id = t.key_id
      WHERE t.model = 'AccessToken' AND t.id_hash = ${sha256(token)}`;
    return key && key.token_ends_at > new Date() ? this.#callerFor(key, 'oauth') : undefined;
  }

  #callerFor(key: CallingKey | undefined, credential: AgentCaller['credential']): AgentCaller | undefined {
    if (!key || key.revoked_at || (key.expires_at && key.expires_at <= new Date())) return undefined;
    if (key.paused_by) throw new Problem('paused', 'This key is paused. A person can resume it.');
    this.#noteUse(key);
    const { id, name, workspace_id: workspace, actions, rate_limit: rateLimit, searches } = key;
    return {
      kind: 'agent',
      credential,
      id,
      name,
      workspace,
      owner: key.owner_id,
      actions,
      rateLimit,
      searches,
    };
  }

  /** Counts a call, an upload or a download against a key's rate limit, and refuses one that is over it. */
  async countRequest(caller: Caller): Promise<void> {
    if (caller.kind !== 'agent') return;
    const detail = `This key may make ${caller.rateLimit} calls a minute.`;
    await refuseOverLimit(this.queues.count(caller.id, caller.rateLimit), caller.rateLimit, detail);
  }

  /** The secret of a key for an MCP `client` is shown to nobody. */
  async create(
    caller: PersonCaller,
    body: NewKey,
    client?: { client_id: string; client_host: string },
  ): Promise<CreatedKey> {
    const { name, actions = [], rate_limit = 600, audit: reads = false, service = reads } = body;
    if (service) requirePermission(caller, 'workspace.manage', 'A service key');
    if (reads && (!service || body.actions))
      throw new Problem('invalid_request', 'An audit key is a service key, and calls no Action.', {
        pointer: '/audit',
      });
    const expires_at = body.expires_at === undefined ? null : new Date(body.expires_at);
    if (expires_at && !(expires_at > new Date()))
      throw new Problem('invalid_request', 'expires_at must be a time in the future.', {
        pointer: '/expires_at',
      });
    const { token, hash } = newToken('key');
    const data = { workspace_id: caller.workspace, name, actions, rate_limit, expires_at, key_hash: hash };
    return this.db.change(async (tx, audit) => {
      await holdRole(tx, caller, service ? 'owner' : 'user');
      const kind = service ? { service, audit: reads } : client;
      const key = await tx.agentKey.create({
        data: { ...data, ...kind, owner_id: service ? null : caller.id, searches: true },
      });
      audit(
        auditEvent(caller.workspace, 'key.created', { ...by(caller), key: key.id, name, actions, ...kind }),
      );
      return {
        ...view(key, service ? null : caller.name),
        key: token,
        mcp_url: `${this.settings.publicUrl}/mcp`,
      };
    });
  }

  list(caller: PersonCaller, { q, owner, ...query }: KeysQuery): Promise<Page<Key>> {
    const text = containing(q);
    const conditions: Prisma.AgentKeyWhereInput[] = [
      { workspace_id: caller.workspace, revoked_at: null },
      may(caller, 'workspace.read') ? {} : { owner_id: caller.id },
      owner === 'none' ? { owner_id: null, service: false } : { owner_id: owner },
      text.contains ? { OR: [{ name: text }, { owner: { email: text } }] } : {},
    ];
    const read = async (after?: string, take?: number): Promise<Key[]> => {
      const { rest, orderBy } = byTime('asc', timeAndId(after));
      const keys = await this.db.agentKey.findMany({
        where: { AND: [...conditions, rest] },
        include: { owner: { select: { email: true } } },
        orderBy,
        take,
      });
      return keys.map((key) => view(key, key.owner?.email ?? null));
    };
    return pageBy(query, read, ({ created_at, id }) => created_at + id);
  }

  async revoke(caller: PersonCaller, id: string): Promise<void> {
    await this.#manageable(caller, id);
    await this.db.change((tx, audit) => revokeKeys(tx, audit, caller, { id }));
  }

  /** An owner's pause outweighs that of the key's own person, who cannot lift it. */
  async setPaused(caller: PersonCaller, id: string, paused: boolean): Promise<void> {
    const { name, paused_by, audit: reads } = await this.#manageable(caller, id);
    if (reads)
      throw new Problem('invalid_request', 'An audit key makes no calls to pause. Revoke it instead.');
    const isOwner = may(caller, 'workspace.stop');
    if (!paused && !isOwner && paused_by !== null && paused_by !== caller.id)
      throw new Problem('forbidden', 'An owner has paused this key, and only an owner can resume it.');
    await this.db.change(async (tx, audit) => {
      const { count } = await tx.agentKey.updateMany({
        where: { id, ...(!isOwner && { paused_by: paused ? null : caller.id }) },
        data: { paused_by: paused ? caller.id : null },
      });
      if (count > 0 && (paused ? paused_by !== caller.id : paused_by !== null))
        audit(
          auditEvent(caller.workspace, paused ? 'key.paused' : 'key.resumed', {
            ...by(caller),
            key: id,
            name,
          }),
        );
    });
  }

  async #manageable(caller: PersonCaller, id: string): Promise<AgentKey> {
    const key = await this.db.agentKey.findUnique({
      where: { id, workspace_id: caller.workspace, revoked_at: null },
    });
    if (!key) throw new Problem('not_found', 'There is no such key.');
    if (key.owner_id !== caller.id) requirePermission(caller, 'workspace.stop', 'A key that is not your own');
    return key;
  }

  /** The request does not wait for this, and does not fail with it. */
  #noteUse({ id, last_used_at }: CallingKey): void {
    const now = new Date();
    if (this.#noting.has(id) || (last_used_at && now.getTime() - last_used_at.getTime() < MINUTE_MS)) return;
    this.#noting.add(id);
    const minuteAgo = new Date(now.getTime() - MINUTE_MS);
    void this.db.prepared`
      UPDATE agent_keys SET last_used_at = ${now}
      WHERE id = ${id}::uuid AND (last_used_at IS NULL OR last_used_at <= ${minuteAgo})`
      .catch((err: Error) => this.log.warn({ err }, "A key's last use was not stored."))
      .finally(() => this.#noting.delete(id));
  }
}

export async function revokeKeys(
  tx: Transaction,
  audit: Audit,
  caller: PersonCaller,
  which: { id: string } | { owner_id: string } | { audit: false },
): Promise<number> {
  const where = { ...which, workspace_id: caller.workspace, revoked_at: null };
  const keys = await tx.agentKey.updateManyAndReturn({ where, data: { revoked_at: new Date() } });
  audit(
    ...keys.map(({ id, name }) =>
      auditEvent(caller.workspace, 'key.revoked', { ...by(caller), key: id, name }),
    ),
  );
  return keys.length;
}

function view(
  {
    id,
    name,
    actions,
    rate_limit,
    service,
    audit,
    owner_id,
    paused_by,
    client_host,
    expires_at,
    created_at,
    last_used_at,
  }: AgentKey,
  owner: string | null,
): Key {
  const times = {
    expires_at: expires_at?.toISOString() ?? null,
    created_at: created_at.toISOString(),
    last_used_at: last_used_at?.toISOString() ?? null,
  };
  const client = client_host === null ? null : { name, redirect_host: client_host };
  const kind = {
    service,
    audit,
    client,
    paused: paused_by !== null,
    paused_by_owner: paused_by !== null && paused_by !== owner_id,
  };
  return { id, name, owner, ...kind, actions: actions.length > 0 ? actions : null, rate_limit, ...times };
}
