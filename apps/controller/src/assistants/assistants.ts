import { Injectable } from '@nestjs/common';
import type { ActionContract } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import type { Admitted } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { LRUCache } from 'lru-cache';

/** An admitted package. */
export interface Release extends Admitted {
  workspace: string;
  digest: string;
}

const CACHE_BYTES = 32 * 1024 * 1024;

/** Looks up what is installed in a workspace. */
@Injectable()
export class Assistants {
  // A release never changes, so it can be kept. Which one is installed is always read afresh.
  readonly #releases = new LRUCache<string, Release>({ maxSize: CACHE_BYTES });

  constructor(private readonly db: Database) {}

  async find(workspace_id: string, id: string): Promise<Release | undefined> {
    const row = await this.db.assistant.findUnique({ where: { workspace_id_id: { workspace_id, id } } });
    return row ? this.release(workspace_id, row.digest) : undefined;
  }

  async installed(workspace: string, id: string): Promise<Release> {
    const release = await this.find(workspace, id);
    if (!release) throw notInstalled(id);
    return release;
  }

  async all(workspace_id: string): Promise<Release[]> {
    const rows = await this.db.assistant.findMany({ where: { workspace_id }, orderBy: { id: 'asc' } });
    return Promise.all(rows.map(({ digest }) => this.release(workspace_id, digest)));
  }

  async release(workspace: string, digest: string): Promise<Release> {
    const key = `${workspace} ${digest}`;
    const cached = this.#releases.get(key);
    if (cached) return cached;
    const row = await this.db.package.findUnique({
      where: { workspace_id_digest: { workspace_id: workspace, digest } },
      select: { admitted: true },
    });
    if (!row?.admitted) throw new Problem('not_found', 'There is no such version.');
    const release: Release = { ...(JSON.parse(row.admitted) as Admitted), workspace, digest };
    this.#releases.set(key, release, { size: row.admitted.length });
    return release;
  }
}

export const notInstalled = (id: string): Problem =>
  new Problem('not_found', `No Assistant ${id} is installed.`);

export function actionOf({ manifest, contract }: Release, id: string): ActionContract {
  const action = contract.actions.find((candidate) => candidate.id === id);
  if (!action) throw new Problem('not_found', `${manifest.shimpz.id} has no Action ${id}.`);
  return action;
}
