import { Injectable } from '@nestjs/common';
import { auditEvent } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { AuditLog } from '../audit/audit-log.js';
import type { Installation } from './assistants.api.js';
import type { Release } from './assistants.js';

/** Pins an Assistant's id to a release. */
@Injectable()
export class Installer {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
  ) {}

  async install(
    { workspace: workspace_id, digest, manifest, contract, warnings }: Release,
    actor: string,
  ): Promise<Installation> {
    const { id, version } = manifest.shimpz;
    await this.db.assistant.upsert({
      where: { workspace_id_id: { workspace_id, id } },
      create: { workspace_id, id, digest },
      update: { digest, installed_at: new Date() },
    });
    await this.audit.append([
      auditEvent(workspace_id, 'assistant.installed', { actor, assistant: id, version, digest }),
    ]);
    return { id, version, digest, contract, warnings };
  }
}
