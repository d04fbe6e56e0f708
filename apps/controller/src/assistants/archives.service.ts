import { Injectable } from '@nestjs/common';
import { Database } from '@tokenward/database';
import { sha256 } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';

/** Small enough that other queries get their turn, in the embedded database's one session too. */
const PART_BYTES = 512 * 1024;

export interface PackageKey {
  workspace_id: string;
  digest: string;
}

/** Keeps each package's gzip tar in the database, in parts. */
@Injectable()
export class Archives {
  constructor(private readonly db: Database) {}

  /** If it is cut short, the package has no archive yet, and the next upload of it fills in the rest. */
  async store({ workspace_id, digest }: PackageKey, bytes: Buffer): Promise<void> {
    const archive = sha256(bytes);
    for (let position = 0; position * PART_BYTES < bytes.length; position++) {
      const content = bytes.subarray(position * PART_BYTES, (position + 1) * PART_BYTES);
      await this.db.prepared`
        INSERT INTO package_parts (workspace_id, digest, archive, position, content)
        VALUES (${workspace_id}, ${digest}, ${archive}, ${position}, ${content}) ON CONFLICT DO NOTHING`;
    }
    await this.db.package.updateMany({ where: { workspace_id, digest, archive: null }, data: { archive } });
  }

  async countParts({ workspace_id, digest }: PackageKey): Promise<number> {
    const [row] = await this.db.prepared<{ parts: number }>`
      SELECT count(*)::int AS parts FROM packages JOIN package_parts USING (workspace_id, digest, archive)
      WHERE workspace_id = ${workspace_id} AND digest = ${digest}`;
    if (!row?.parts) throw noSuchPackage();
    return row.parts;
  }

  async part({ workspace_id, digest }: PackageKey, position: number): Promise<Buffer> {
    const [row] = await this.db.prepared<{ content: Buffer }>`
      SELECT content FROM packages JOIN package_parts USING (workspace_id, digest, archive)
      WHERE workspace_id = ${workspace_id} AND digest = ${digest} AND position = ${position}`;
    if (!row) throw noSuchPackage();
    return row.content;
  }
}

const noSuchPackage = (): Problem => new Problem('not_found', 'There is no such package.');
