import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { describeFile } from '@tokenward/archive/file';
import { auditEvent, LIMITS } from '@tokenward/contracts';
import { Database, type File } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import { AuditLog } from '../audit/audit-log.js';
import { type Caller, visibleTo } from '../http/caller.js';
import { Settings } from '../settings.js';
import type { FileInfo } from './files.api.js';

const HOUR_MS = 3_600_000;
const MOST_PER_WORKSPACE = { files: 1_000, bytes: 512 * 1024 * 1024 };

/** Input files. One that no operation uses expires after an hour. */
@Injectable()
export class Files {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly audit: AuditLog,
  ) {}

  async upload(caller: Caller, workspace_id: string, name: string, bytes: Buffer): Promise<FileInfo> {
    const kept = await this.db.file.aggregate({
      where: { workspace_id, expires_at: { gt: new Date() } },
      _count: true,
      _sum: { size: true },
    });
    if (
      kept._count >= MOST_PER_WORKSPACE.files ||
      (kept._sum.size ?? 0) + bytes.length > MOST_PER_WORKSPACE.bytes
    ) {
      throw new Problem('storage_full', 'This workspace holds too many files. They expire by themselves.', {
        retry_after: 600,
      });
    }
    const info = { id: randomBytes(16).toString('hex'), ...(await describeFile(name, bytes)) };
    const expires_at = new Date(Date.now() + HOUR_MS);
    await this.db.file.createMany({
      data: { ...info, workspace_id, caller_id: caller.id, content: new Uint8Array(bytes), expires_at },
    });
    await this.audit.append([
      auditEvent(workspace_id, 'file.uploaded', {
        actor: caller.id,
        file: info.id,
        size: info.size,
        sha256: info.sha256,
      }),
    ]);
    return info;
  }

  async read(caller: Caller, workspace: string, id: string): Promise<File> {
    const file = await this.db.file.findUnique({
      where: { id, ...visibleTo(caller, workspace), expires_at: { gt: new Date() } },
    });
    if (!file) throw new Problem('not_found', 'There is no such file, or it has expired.');
    return file;
  }

  /** Keeps a file for as long as an operation that starts now can need it. */
  async use(caller: Caller, workspace: string, id: string): Promise<FileInfo> {
    const longestWait =
      (LIMITS.requestsPerOperation + LIMITS.storedInputsPerAction) * this.settings.requestMs;
    const [file] = await this.db.file.updateManyAndReturn({
      where: { id, ...visibleTo(caller, workspace), expires_at: { gt: new Date() } },
      data: { expires_at: new Date(Date.now() + longestWait + HOUR_MS) },
      select: { id: true, name: true, media_type: true, size: true, sha256: true },
    });
    if (!file)
      throw new Problem('invalid_input', `There is no file ${id}, or it has expired. Upload it first.`);
    return file;
  }
}
