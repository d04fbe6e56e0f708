import { Inject, Injectable } from '@nestjs/common';
import type { Catalog } from '@tokenward/catalog';
import { auditEvent } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { sha256 } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { AuditLog } from '../audit/audit-log.js';
import type { PersonCaller } from '../http/caller.js';
import { Credentials } from '../integrations/credentials.js';
import { Journal } from '../operations/journal.js';
import { CATALOG } from '../providers/catalog.js';
import { Settings } from '../settings.js';
import type { Installation, Review } from './assistants.api.js';
import { Assistants, type Release } from './assistants.js';
import { assistantView, type Viewer } from './views.js';
import { leftBehind, widening } from './widening.js';

/** Pins an Assistant's id to a release: a first install, an upgrade or a rollback. */
@Injectable()
export class Installer {
  constructor(
    @Inject(CATALOG) private readonly catalog: Catalog,
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly assistants: Assistants,
    private readonly credentials: Credentials,
    private readonly journal: Journal,
  ) {}

  async review(release: Release, viewer: Viewer): Promise<Review> {
    const installed = await this.assistants.find(release.workspace, release.manifest.shimpz.id);
    const asks = widening(installed, release);
    return {
      assistant: assistantView(
        release,
        { connections: [], storedInputs: [] },
        viewer,
        this.settings.publicUrl,
      ),
      installed: installed
        ? {
            version: installed.manifest.shimpz.version,
            digest: installed.digest,
            genesis: installed.manifest.shimpz.genesis,
          }
        : null,
      asks,
      widens: installed !== undefined && Object.values(asks).some((list) => list.length > 0),
      confirmation: sha256(`${installed?.digest} ${release.digest}`),
      warnings: release.warnings,
    };
  }

  async install(
    release: Release,
    viewer: Viewer & { caller: PersonCaller },
    confirmation?: string,
  ): Promise<Installation> {
    const { workspace: workspace_id, digest, manifest, contract, warnings } = release;
    const { id, version } = manifest.shimpz;
    const actor = viewer.caller.id;
    const review = await this.review(release, viewer);
    if (review.widens && (confirmation !== review.confirmation || viewer.caller.stored)) {
      const detail = 'This version asks for more than the installed one. A signed-in person must confirm it.';
      throw new Problem('confirmation_required', detail, { review });
    }

    const previous = review.installed?.digest;
    if (previous)
      await this.dropCredentials(await this.assistants.release(workspace_id, previous), release, actor);
    const { count } = previous
      ? await this.db.assistant.updateMany({
          where: { workspace_id, id, digest: previous },
          data: { digest, installed_at: new Date() },
        })
      : await this.db.assistant.createMany({ data: { workspace_id, id, digest }, skipDuplicates: true });
    // Someone else was quicker, so what was reviewed is out of date.
    if (count === 0) return this.install(release, viewer, confirmation);

    const details = {
      actor,
      assistant: id,
      version,
      digest,
      previous: previous ?? null,
      confirmed: review.widens,
    };
    await this.audit.append([auditEvent(workspace_id, 'assistant.installed', details)]);
    await this.journal.cancel(
      { workspace_id, assistant: id, digest: { not: digest } },
      'Another version of its Assistant was installed.',
    );
    return { id, version, digest, contract, warnings };
  }

  async uninstall(workspace_id: string, id: string, actor: string): Promise<void> {
    const installed = await this.assistants.installed(workspace_id, id);
    await this.dropCredentials(installed, undefined, actor);
    await this.db.assistant.deleteMany({ where: { workspace_id, id } });
    await this.audit.append([
      auditEvent(workspace_id, 'assistant.uninstalled', { actor, assistant: id, digest: installed.digest }),
    ]);
    await this.journal.cancel({ workspace_id, assistant: id }, 'Its Assistant was uninstalled.');
  }

  /** Comes before the change, so that the new release never meets a credential that was not meant for it. */
  private async dropCredentials(installed: Release, next: Release | undefined, actor: string): Promise<void> {
    const { providers, storedInputs } = leftBehind(installed, next, this.catalog);
    const assistant = installed.manifest.shimpz.id;
    for (const provider of providers)
      await this.credentials.disconnect(installed.workspace, assistant, provider, actor);
    for (const name of storedInputs)
      await this.credentials.clear(installed.workspace, { assistant, name }, { actor });
  }
}
