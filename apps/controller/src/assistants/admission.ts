import { Inject, Injectable } from '@nestjs/common';
import { digestProject, packProject, unpackProject } from '@tokenward/archive';
import type { Catalog } from '@tokenward/catalog';
import { auditEvent, type Checked, type DeriveReport, type Diagnostic } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import { admit, type Admitted } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { signGrant } from '@tokenward/signing';
import { AuditLog } from '../audit/audit-log.js';
import { CATALOG } from '../providers/catalog.js';
import { Settings } from '../settings.js';
import { Waiters } from '../waiters.js';
import { Assistants, type Release } from './assistants.js';

const DERIVE_MS = 90_000;

interface PackageKey {
  workspace_id: string;
  digest: string;
}

/** Turns an upload into a release. Team derives the contract; the Controller checks it without trusting Team. */
@Injectable()
export class Admission {
  constructor(
    @Inject(CATALOG) private readonly catalog: Catalog,
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly waiters: Waiters,
    private readonly audit: AuditLog,
    private readonly assistants: Assistants,
  ) {}

  async admit(workspace_id: string, upload: Uint8Array, actor: string): Promise<Release> {
    const refuse = async (diagnostics: Diagnostic[]): Promise<never> => {
      const codes = [...new Set(diagnostics.map(({ code }) => code))];
      await this.audit.append([auditEvent(workspace_id, 'assistant.refused', { actor, codes })]);
      throw new Problem('invalid_assistant', 'The Assistant was not admitted: see the diagnostics.', {
        diagnostics,
      });
    };
    const files = await unpackProject(upload);
    if (!files.ok) return refuse(files.diagnostics);

    const key = { workspace_id, digest: digestProject(files.value) };
    const known = await this.db.package.upsert({
      where: { workspace_id_digest: key },
      create: { ...key, archive: new Uint8Array(await packProject(files.value)) },
      update: { derived: null, created_at: new Date() },
      select: { admitted: true },
    });
    const contract: Checked<unknown> = known.admitted
      ? { ok: true, value: (JSON.parse(known.admitted) as Admitted).contract }
      : await this.derive(key);
    const admitted = contract.ok ? admit(files.value, contract.value, this.catalog) : contract;
    if (!admitted.ok) return refuse(admitted.diagnostics);

    const { id: assistant, version } = admitted.value.manifest.shimpz;
    await this.db.package.updateMany({
      where: { ...key, admitted: null },
      data: { admitted: JSON.stringify(admitted.value), assistant, version },
    });
    return this.assistants.release(workspace_id, key.digest);
  }

  async receive({ workspace_id, digest, contract }: DeriveReport): Promise<void> {
    await this.db.package.updateMany({
      where: { workspace_id, digest },
      data: { derived: JSON.stringify(contract) },
    });
    this.waiters.wake(digest);
  }

  private async derive(key: PackageKey): Promise<Checked<unknown>> {
    if (!(await this.queues.hasTeam()))
      throw new Problem('unavailable', 'No Team is running to check the Assistant.');
    const exp = Math.ceil((Date.now() + DERIVE_MS) / 1000);
    await this.queues.sendInvocation(
      { grant: await signGrant({ purpose: 'derive', ...key, exp }, this.settings.grantKey) },
      1,
    );
    const read = async (): Promise<string | null | undefined> =>
      (await this.db.package.findUnique({ where: { workspace_id_digest: key }, select: { derived: true } }))
        ?.derived;
    const derived = await this.waiters.until(key.digest, null, DERIVE_MS, read, Boolean);
    if (!derived) throw new Problem('unavailable', 'Team did not check the Assistant in time. Try again.');
    return JSON.parse(derived);
  }
}
