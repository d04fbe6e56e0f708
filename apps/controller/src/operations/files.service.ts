import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { describeFile } from '@tokenward/archive/file';
import { auditEvent, by, type JsonObject, onAccountOf, type ResultFile } from '@tokenward/contracts';
import { Database, type Transaction } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import { Keys } from '../identity/keys.service.js';
import { type Caller, personOf } from '../platform/http/caller.js';
import type { FileInfo } from './files.schema.js';
import type { Operation } from './operation.js';
import { HistoryRepository } from './history.repository.js';
import { Visibility } from './visibility.service.js';

const HOUR_MS = 3_600_000;
const RESULT_KEPT_MS = 24 * HOUR_MS;
const MiB = 1024 * 1024;
const QUOTA = { workspace: { files: 1_000, bytes: 512 * MiB }, caller: { files: 250, bytes: 128 * MiB } };

const unexpired = () => ({ expires_at: { gt: new Date() } });

/** The files of inputs and results. An upload that no operation uses expires after an hour. */
@Injectable()
export class Files {
  /** A file holds a connection to the database for long, so each caller moves one at a time. */
  readonly #turns = new LRUCache<string, LimitFunction>({ max: 10_000, memoMethod: () => pLimit(1) });

  constructor(
    private readonly db: Database,
    private readonly keys: Keys,
    private readonly history: HistoryRepository,
    private readonly visibility: Visibility,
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
        // It may be meant for a personal account, and the log says nothing of such an input.
        const named = (await hasPersonalAccounts(tx, workspace_id))
          ? onAccountOf(personOf(caller))
          : ({ name, sha256 } as JsonObject);
        audit(auditEvent(workspace_id, 'file.uploaded', { ...by(caller), file, size, ...named }));
      }),
    );
    return info;
  }

  /** Stores a result's files as its caller's own. */
  async addResults({ workspace_id, caller_id }: Operation, files: ResultFile[]): Promise<Operation['files']> {
    const added: Operation['files'] = [];
    for (const { id, name, content } of files) {
      const bytes = Buffer.from(content, 'base64');
      const info = { id, ...(await describeFile(name, bytes)) };
      const data = {
        ...info,
        workspace_id,
        caller_id,
        content: new Uint8Array(bytes),
        expires_at: new Date(Date.now() + RESULT_KEPT_MS),
      };
      await this.db.change(async (tx) => {
        await requireRoom(tx, { workspace: workspace_id, id: caller_id }, bytes.length);
        await tx.file.createMany({ data, skipDuplicates: true });
      });
      added.push({ ...info, in_result: true });
    }
    return added;
  }

  async read(caller: Caller, id: string): Promise<Uint8Array> {
    await this.keys.countRequest(caller);
    const where = await this.#visible(caller, id);
    const file = await this.#turns.memo(caller.id)(() => this.db.file.findUnique({ where }));
    if (!file) throw new Problem('not_found', 'There is no such file, or it has expired.');
    return file.content;
  }

  async content(id: string): Promise<Uint8Array | undefined> {
    return (await this.db.file.findUnique({ where: { id } }))?.content;
  }

  /** Keeps these until the attempts that follow a moment are over. */
  async keep(files: { id: string }[], from: Date): Promise<void> {
    if (files.length === 0) return;
    const expires_at = new Date(Number(from) + 3 * HOUR_MS);
    const where = { id: { in: files.map(({ id }) => id) }, expires_at: { lt: expires_at } };
    await this.db.file.updateMany({ where, data: { expires_at } });
  }

  async use(caller: Caller, id: string): Promise<Operation['files'][number]> {
    const file = await this.db.file.findUnique({
      where: await this.#visible(caller, id),
      select: { id: true, name: true, media_type: true, size: true, sha256: true },
    });
    if (!file)
      throw new Problem('invalid_input', `There is no file ${id}, or it has expired. Upload it first.`);
    await this.keep([file], new Date());
    return { ...file, in_result: false };
  }

  /** A caller's own files, and for a person also those of the operations that they see whole. */
  async #visible(caller: Caller, id: string) {
    const isShown =
      caller.kind === 'person' &&
      (await this.history.hasFile((await this.visibility.scopes(caller)).whole, id));
    return { id, workspace_id: caller.workspace, caller_id: isShown ? undefined : caller.id, ...unexpired() };
  }
}

async function hasPersonalAccounts(tx: Transaction, workspace_id: string): Promise<boolean> {
  const OR = [{ personal_integrations: { isEmpty: false } }, { personal_inputs: { isEmpty: false } }];
  return (await tx.assistant.count({ where: { workspace_id, OR } })) > 0;
}

async function requireRoom(
  tx: Transaction,
  { workspace: workspace_id, id: caller_id }: Pick<Caller, 'workspace' | 'id'>,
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
