import { Injectable } from '@nestjs/common';
import { digestProject, packProject, readArchive } from '@tokenward/archive';
import type { Checked, Library, ProjectFiles } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { forAdmission, librariesOf, packageFault } from '@tokenward/schemas';
import pLimit, { type LimitFunction } from 'p-limit';
import { Archives } from './archives.service.js';

const READ_AT_ONCE = 3;

/** All that admission needs of a package. The rest is in the database, and no longer in memory. */
export interface Upload {
  digest: string;
  files: ProjectFiles;
  libraries: Library[];
  /** The JSON of admission's result, if the same package was admitted before. */
  admitted: string | null;
}

/** Takes packages in. Each may need several times its size in memory on the way, so they take turns. */
@Injectable()
export class Uploads {
  /** Slow senders hold up only their own workspace. */
  readonly #reading = new Map<string, LimitFunction>();
  readonly #unpacking = pLimit(1);

  constructor(
    private readonly db: Database,
    private readonly archives: Archives,
  ) {}

  take(workspace: string, read: () => Promise<Uint8Array>): Promise<Checked<Upload>> {
    const turn = this.#reading.get(workspace) ?? pLimit(READ_AT_ONCE);
    this.#reading.set(workspace, turn);
    return turn(async () => {
      const bytes = await read();
      return this.#unpacking(() => this.#store(workspace, bytes));
    });
  }

  async #store(workspace_id: string, bytes: Uint8Array): Promise<Checked<Upload>> {
    const unpacked = await readArchive(bytes);
    if (!unpacked.ok) return unpacked;
    const files = unpacked.value;
    const fault = packageFault(files);
    if (fault) return { ok: false, diagnostics: [fault] };
    const key = { workspace_id, digest: digestProject(files) };
    const { archive, admitted } = await this.db.package.upsert({
      where: { workspace_id_digest: key },
      create: key,
      update: { derived: null, created_at: new Date() },
      select: { archive: true, admitted: true },
    });
    // Packed anew, so that what a package ignores, such as a `.env`, is never stored.
    if (!archive) await this.archives.store(key, await packProject(files));
    return {
      ok: true,
      value: { digest: key.digest, files: forAdmission(files), libraries: librariesOf(files), admitted },
    };
  }
}
