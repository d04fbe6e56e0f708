import { Injectable } from '@nestjs/common';
import { auditEvent } from '@tokenward/contracts';
import { Database, Prisma } from '@tokenward/database';
import { sha256 } from '@tokenward/schemas';
import type { AdapterPayload } from 'oidc-provider';
import { Journal } from '../operations/journal.service.js';
import { Watermark } from '../platform/watermark.service.js';

/** Anyone may register a client or begin a request, so those that nobody has approved are kept only so long, and only so many. */
const UNAPPROVED = { seconds: 30 * 86_400, most: 5_000 };
/** Clients refresh once for each call or window that finds its token expired, and a reply can be lost. */
const REUSE_MS = 60_000;
/** Clients keep their registration and fail without it, so an approved one long outlasts its last key. */
const APPROVED_MS = 365 * 86_400_000;
/** A new key gets its grant and code a moment after it is made, and must not count as lapsed meanwhile. */
const NEW_KEY_MS = 60_000;

const rowOf = (model: string, id: string) => ({ model, id_hash: sha256(id) });

/** What the authorization server stores. The id of a code or token is its value, so only the id's hash is kept. */
@Injectable()
export class OAuthRecords {
  constructor(
    private readonly db: Database,
    private readonly watermark: Watermark,
    private readonly journal: Journal,
  ) {}

  async save(
    model: string,
    id: string,
    payload: AdapterPayload,
    seconds = UNAPPROVED.seconds,
  ): Promise<void> {
    const client_secret = payload.client_secret && sha256(payload.client_secret);
    const data = {
      payload: JSON.stringify({ ...payload, jti: undefined, client_secret }),
      key_id: payload.accountId,
      expires_at: new Date(Date.now() + seconds * 1000),
    };
    const row = rowOf(model, id);
    await this.db.oAuthRecord.upsert({
      where: { model_id_hash: row },
      create: { ...row, ...data },
      update: data,
    });
    if (model !== 'Client' && model !== 'Interaction') return;
    await this.db.$executeRaw`
      DELETE FROM oauth_records WHERE model = ${model} AND id_hash IN (
        SELECT id_hash FROM oauth_records WHERE model = ${model} AND expires_at IS NOT NULL
        ORDER BY expires_at DESC OFFSET ${UNAPPROVED.most})`;
  }

  async find(model: string, id: string): Promise<AdapterPayload | undefined> {
    const row = await this.db.oAuthRecord.findUnique({ where: { model_id_hash: rowOf(model, id) } });
    if (!row || (row.expires_at && row.expires_at <= new Date())) return undefined;
    return { ...JSON.parse(row.payload), jti: id };
  }

  /** True for exactly one of all who try; for a refresh token, also for those who follow it within a minute. */
  async use(model: string, id: string): Promise<boolean> {
    const [row, now] = [rowOf(model, id), Date.now()];
    const { count } = await this.db.oAuthRecord.updateMany({
      where: { ...row, used_at: null },
      data: { used_at: new Date(now) },
    });
    // A backup from before this use is then recognized if it is restored, and its tokens are dropped.
    await this.watermark.raise();
    if (count === 1 || model !== 'RefreshToken') return count === 1;
    return (
      (await this.db.oAuthRecord.count({ where: { ...row, used_at: { gt: new Date(now - REUSE_MS) } } })) ===
      1
    );
  }

  async delete(model: string, id: string): Promise<void> {
    await this.db.oAuthRecord.deleteMany({ where: rowOf(model, id) });
  }

  async keepClient(id: string): Promise<void> {
    await this.db.oAuthRecord.updateMany({ where: rowOf('Client', id), data: { expires_at: null } });
  }

  async isKeyLive(id: string): Promise<boolean> {
    return (await this.db.agentKey.count({ where: { id, revoked_at: null } })) === 1;
  }

  /** The client has revoked a token of this key. */
  async signOut(id: string): Promise<void> {
    await this.#revokeKeys({ id }, 'signed_out');
    await this.watermark.raise();
  }

  /** Two parties have held this code or token, and nothing shows which is the thief. */
  revokeForReuse(model: string, id: string): Promise<void> {
    return this.#revokeKeys({ oauth_records: { some: rowOf(model, id) } }, 'token_reused');
  }

  /** Deletes what has expired, and revokes the keys whose clients have no way left to get a token. */
  async tidy(): Promise<void> {
    const now = Date.now();
    await this.db.oAuthRecord.deleteMany({ where: { expires_at: { lt: new Date(now) } } });
    await this.#revokeKeys(
      {
        client_id: { not: null },
        created_at: { lt: new Date(now - NEW_KEY_MS) },
        OR: [
          { oauth_records: { none: { model: 'Grant' } } },
          { oauth_records: { none: { model: { not: 'Grant' } } } },
        ],
      },
      'lapsed',
    );
    await this.#expireUnusedClients(now);
  }

  /** An approved client with no recent key counts as unapproved again. If it got a key just then, the next run undoes that. */
  async #expireUnusedClients(now: number): Promise<void> {
    const inUse = Prisma.sql`id_hash IN (
      SELECT encode(sha256(convert_to(client_id, 'UTF8')), 'hex') FROM agent_keys
      WHERE client_id IS NOT NULL AND (revoked_at IS NULL OR revoked_at > ${new Date(now - APPROVED_MS)}))`;
    await this.db.$executeRaw`
      UPDATE oauth_records SET expires_at = ${new Date(now + UNAPPROVED.seconds * 1000)}
      WHERE model = 'Client' AND expires_at IS NULL AND NOT ${inUse}`;
    await this.db.$executeRaw`
      UPDATE oauth_records SET expires_at = NULL WHERE model = 'Client' AND expires_at IS NOT NULL AND ${inUse}`;
  }

  async #revokeKeys(
    which: Prisma.AgentKeyWhereInput,
    reason: 'signed_out' | 'token_reused' | 'lapsed',
  ): Promise<void> {
    const revoked = await this.db.change(async (tx, audit) => {
      const where = { ...which, revoked_at: null };
      const keys = await tx.agentKey.updateManyAndReturn({ where, data: { revoked_at: new Date() } });
      for (const { workspace_id, id: key, name } of keys) {
        if (reason === 'token_reused') audit(auditEvent(workspace_id, 'key.token_reused', { key, name }));
        audit(auditEvent(workspace_id, 'key.revoked', { key, name, reason }));
      }
      await tx.oAuthRecord.deleteMany({ where: { key_id: { in: keys.map(({ id }) => id) } } });
      return keys;
    });
    for (const workspace of new Set(revoked.map((key) => key.workspace_id)))
      await this.journal.cancelWithdrawn(workspace);
  }
}
