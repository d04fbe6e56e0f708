import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { describeFile } from '@tokenward/archive/file';
import { auditEvent, by, LIMITS } from '@tokenward/contracts';
import { Database, type Transaction } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import { Keys } from '../identity/keys.service.js';
import { type Caller, visibleTo } from '../platform/http/caller.js';
import { Settings } from '../platform/settings.js';
import type { FileInfo } from './files.schema.js';

const HOUR_MS = 3_600_000;
const MiB = 1024 * 1024;
const QUOTA = { workspace: { files: 1_000, bytes: 512 * MiB }, caller: { files: 250, bytes: 128 * MiB } };

const unexpired = () => ({ expires_at: { gt: new Date() } });

/** Input files. One that no operation uses expires after an hour. */
@Injectable()
export class Files {
  /** A file holds a connection to the database for long, so each caller moves one at a time. */
  readonly #turns = new LRUCache<string, LimitFunction>({ max: 10_000, memoMethod: () => pLimit(1) });

  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly keys: Keys,
  ) {}

  async upload(caller: Caller, name: string, read: () => Promise<Buffer>): Promise<FileInfo> {
    await this.keys.countRequest(caller);
    const bytes = await read();
    const info = { id: randomBytes(16).toString('hex'), ...(await describeFile(name, bytes)) };
    const { workspace: workspace_id, id: caller_id } = caller;
    await this.#turns.memo(caller_id)(() =>
      this.db.change(async (tx, audit) => {
        await requireRoom(tx, caller, bytes.length);
        const expires_at = new Date(Date.now() + HOUR_MS);
        await tx.file.createMany({
          data: { ...info, workspace_id, caller_id, content: new Uint8Array(bytes), expires_at },
        });
        const { id: file, size, sha256 } = info;
        audit(auditEvent(workspace_id, 'file.uploaded', { ...by(caller), file, name, size, sha256 }));
      }),
    );
    return info;
  }

  async read(caller: Caller, id: string): Promise<Uint8Array> {
    await this.keys.countRequest(caller);
    const where = { id, ...visibleTo(caller), ...unexpired() };
    const file = await this.#turns.memo(caller.id)(() => this.db.file.findUnique({ where }));
    if (!file) throw new Problem('not_found', 'There is no such file, or it has expired.');
    return file.content;
  }

  async content(id: string): Promise<Uint8Array | undefined> {
    return (await this.db.file.findUnique({ where: { id } }))?.content;
  }

  /** Keeps a file for as long as an operation that starts now can need it. */
  async use(caller: Caller, id: string): Promise<FileInfo> {
    const longestWait =
      (LIMITS.requestsPerOperation + LIMITS.storedInputsPerAction) * this.settings.requestMs;
    const [file] = await this.db.file.updateManyAndReturn({
      where: { id, ...visibleTo(caller), ...unexpired() },
      data: { expires_at: new Date(Date.now() + longestWait + HOUR_MS) },
      select: { id: true, name: true, media_type: true, size: true, sha256: true },
    });
    if (!file)
      throw new Problem('invalid_input', `There is no file ${id}, or it has expired. Upload it first.`);
    return file;
  }
}

async function requireRoom(
  tx: Transaction,
  { workspace: workspace_id, id: caller_id }: Caller,
  bytes: number,
): Promise<void> {
  // Uploads take turns here, so that many at once cannot slip under a quota.
  await tx.$executeRaw`SELECT FROM workspaces WHERE id = ${workspace_id} FOR NO KEY UPDATE`;
  for (const [whose, where] of [
    ['caller', { caller_id }],
    ['workspace', {}],
  ] as const) {
    const kept = await tx.file.aggregate({
      where: { ...where, workspace_id, ...unexpired() },
      _count: true,
      _sum: { size: true },
    });
    if (kept._count < QUOTA[whose].files && (kept._sum.size ?? 0) + bytes <= QUOTA[whose].bytes) continue;
    throw new Problem('storage_full', `This ${whose} holds too many files. They expire by themselves.`, {
      retry_after: 600,
    });
  }
}
