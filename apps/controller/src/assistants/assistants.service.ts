import { Injectable } from '@nestjs/common';
import { type Assistant, Database, type Transaction } from '@tokenward/database';
import type { Admitted } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { LRUCache } from 'lru-cache';
import { People } from '../identity/people.service.js';
import type { Version } from './assistants.schema.js';
import { withMarks } from './marks.js';
import { NO_POLICY, type Policy } from './policy.js';
import { type InstalledRelease, notInstalled, type Release } from './release.js';

/** Room for several of the largest contracts, each of which is slow to read again. */
const CACHE_BYTES = 128 * 1024 * 1024;

/** Looks up a workspace's releases, and which of them are installed. */
@Injectable()
export class Assistants {
  // Which release is installed is always read afresh.
  readonly #releases = new LRUCache<string, Release>({ maxSize: CACHE_BYTES });
  readonly #variants = new WeakMap<Release, Map<string, { marks: string; release: Release }>>();

  constructor(
    private readonly db: Database,
    private readonly people: People,
  ) {}

  async find(workspace_id: string, id: string): Promise<InstalledRelease | undefined> {
    const row = await this.db.assistant.findFirst({ where: { workspace_id, id } });
    return row ? this.#installed(row) : undefined;
  }

  async installed(workspace: string, id: string): Promise<InstalledRelease> {
    const release = await this.find(workspace, id);
    if (!release) throw notInstalled(id);
    return release;
  }

  async all(workspace_id: string): Promise<Release[]> {
    const rows = await this.db.assistant.findMany({ where: { workspace_id }, orderBy: { id: 'asc' } });
    return Promise.all(rows.map((row) => this.#installed(row)));
  }

  /** Under its manifest's id, unless `assistant` gives another. `marks` are the remote tools that count as reads in it. */
  async release(
    {
      workspace_id,
      digest,
      assistant: id,
    }: { workspace_id: string; digest: string; assistant: string | undefined },
    marks: readonly string[] = [],
  ): Promise<Release> {
    const admitted = await this.#admitted(workspace_id, digest);
    const assistant = id ?? admitted.assistant;
    if (marks.length === 0 && assistant === admitted.assistant) return admitted;
    const variants = this.#variants.get(admitted) ?? new Map();
    const last = variants.get(assistant);
    if (last?.marks === marks.join()) return last.release;
    const release = { ...withMarks(admitted, marks), assistant };
    this.#variants.set(admitted, variants.set(assistant, { marks: marks.join(), release }));
    return release;
  }

  async policy(
    workspace_id: string,
    id: string,
    tx: Transaction = this.db,
  ): Promise<Policy & Pick<Assistant, 'reviewed'>> {
    const row = await tx.assistant.findUnique({ where: { workspace_id_id: { workspace_id, id } } });
    return row ?? { ...NO_POLICY, reviewed: false };
  }

  /** The Assistants for which a person is named as an approver. */
  async approvedBy(workspace_id: string, person: string): Promise<string[]> {
    const where = { workspace_id, approvers: { has: person } };
    return (await this.db.assistant.findMany({ where, select: { id: true } })).map(({ id }) => id);
  }

  async approversOf({ names_approvers, approvers }: Policy): Promise<string[] | null> {
    return names_approvers ? [...(await this.people.emailsOf(approvers)).values()].sort() : null;
  }

  async #installed(row: Assistant): Promise<InstalledRelease> {
    return { ...(await this.release({ ...row, assistant: row.id }, row.marked_reads)), modes: row };
  }

  async #admitted(workspace_id: string, digest: string): Promise<Release> {
    const key = `${workspace_id} ${digest}`;
    const cached = this.#releases.get(key);
    if (cached) return cached;
    const row = await this.db.package.findFirst({
      where: { workspace_id, digest },
      select: { admitted: true },
    });
    if (!row?.admitted) throw new Problem('not_found', 'There is no such version.');
    // A package that an older release admitted has no list of libraries.
    const admitted: Admitted & Partial<Release> = JSON.parse(row.admitted);
    const release = {
      libraries: [],
      ...admitted,
      workspace: workspace_id,
      digest,
      assistant: admitted.manifest.shimpz.id,
    };
    this.#releases.set(key, release, { size: row.admitted.length });
    return release;
  }

  async versions(workspace_id: string, id: string): Promise<Version[]> {
    const assistant = (await this.find(workspace_id, id))?.manifest.shimpz.id ?? id;
    const rows = await this.db.package.findMany({
      where: { workspace_id, assistant },
      select: { version: true, digest: true, created_at: true, installations: { where: { id } } },
    });
    return rows.map(({ version, digest, created_at, installations }) => ({
      version: version ?? '',
      digest,
      uploaded_at: created_at.toISOString(),
      installed: installations.length > 0,
    }));
  }
}
