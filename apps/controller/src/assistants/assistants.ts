import { Injectable } from '@nestjs/common';
import type { ActionContract } from '@tokenward/contracts';
import { type Connection, Database } from '@tokenward/database';
import type { Admitted } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { LRUCache } from 'lru-cache';

/** An admitted package. */
export interface Release extends Admitted {
  workspace: string;
  digest: string;
}

export type ConnectionState = Pick<
  Connection,
  'id' | 'provider' | 'requested_scopes' | 'granted_scopes' | 'broken' | 'connected_at'
>;

const CACHE_BYTES = 32 * 1024 * 1024;

/** Looks up what is installed in a workspace. */
@Injectable()
export class Assistants {
  // A release never changes, so it can be kept. Which one is installed is always read afresh.
  readonly #releases = new LRUCache<string, Release>({ maxSize: CACHE_BYTES });

  constructor(private readonly db: Database) {}

  async installed(workspace_id: string, id: string): Promise<Release> {
    const row = await this.db.assistant.findUnique({ where: { workspace_id_id: { workspace_id, id } } });
    if (!row) throw new Problem('not_found', `No Assistant ${id} is installed.`);
    return this.release(workspace_id, row.digest);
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

  connections({ workspace, manifest }: Release): Promise<ConnectionState[]> {
    return this.db.connection.findMany({
      where: { workspace_id: workspace, assistant: manifest.shimpz.id },
      select: {
        id: true,
        provider: true,
        requested_scopes: true,
        granted_scopes: true,
        broken: true,
        connected_at: true,
      },
    });
  }
}

export function actionOf({ manifest, contract }: Release, id: string): ActionContract {
  const action = contract.actions.find((candidate) => candidate.id === id);
  if (!action) throw new Problem('not_found', `${manifest.shimpz.id} has no Action ${id}.`);
  return action;
}

/** A connection serves only a release that asks for no scope beyond what the person was shown. */
export function serves(connection: ConnectionState, { manifest }: Release): boolean {
  const scopes = manifest.integrations[connection.provider]?.scopes;
  return (
    !connection.broken && (scopes?.every((scope) => connection.requested_scopes.includes(scope)) ?? false)
  );
}
