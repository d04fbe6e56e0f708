import { Injectable } from '@nestjs/common';
import { auditEvent, by, type Checked, type DeriveReport, type Diagnostic } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import { admit, type Admitted } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import type { Caller } from '../platform/http/caller.js';
import { Settings } from '../platform/settings.js';
import { Waiters } from '../platform/waiters.service.js';
import { Assistants } from './assistants.service.js';
import type { Release } from './release.js';
import { Uploads } from './uploads.service.js';

/** Large libraries take a minute or two to compile. Node's own `fetch` waits five minutes for a reply. */
const DERIVE_MS = 270_000;

/** Turns an upload into a release. Team derives the contract; the Controller checks it without trusting Team. */
@Injectable()
export class Admission {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly waiters: Waiters,
    private readonly assistants: Assistants,
    private readonly uploads: Uploads,
  ) {}

  /** `read` is called when it is this upload's turn. */
  async admit(caller: Caller, read: () => Promise<Uint8Array>, as?: string): Promise<Release> {
    const upload = await this.uploads.take(caller.workspace, read);
    if (!upload.ok) return this.#refuse(caller, upload.diagnostics);

    const { digest, files, libraries, admitted: known } = upload.value;
    const contract: Checked<unknown> = known
      ? { ok: true, value: (JSON.parse(known) as Admitted).contract }
      : await this.#derive(caller, digest);
    const admitted = contract.ok ? admit(files, contract.value, this.settings.catalog) : contract;
    if (!admitted.ok) return this.#refuse(caller, admitted.diagnostics);

    const { id: assistant, version } = admitted.value.manifest.shimpz;
    const data = { admitted: JSON.stringify({ ...admitted.value, libraries }), assistant, version };
    await this.db.package.updateMany({
      where: { workspace_id: caller.workspace, digest, admitted: null },
      data,
    });
    return this.assistants.release({ workspace_id: caller.workspace, digest, assistant: as });
  }

  /** Team's report may reach another Controller than the upload did, so it is passed on through the database. */
  async receive({ workspace_id, digest, contract }: DeriveReport): Promise<void> {
    await this.db.package.updateMany({
      where: { workspace_id, digest },
      data: { derived: JSON.stringify(contract) },
    });
    this.waiters.wake(digest);
  }

  async #derive(
    { workspace: workspace_id, id: caller_id }: Caller,
    digest: string,
  ): Promise<Checked<unknown>> {
    if (!(await this.queues.hasTeam()))
      throw new Problem('unavailable', 'No Team is running to check the Assistant.');
    const exp = Math.ceil((Date.now() + DERIVE_MS) / 1000);
    const providers = this.settings.providers.version;
    const grant = this.settings.grantKey.sign({
      purpose: 'derive',
      workspace_id,
      caller_id,
      digest,
      providers,
      exp,
    });
    await this.queues.sendInvocation({ grant });
    const read = async () =>
      (await this.db.package.findFirst({ where: { workspace_id, digest }, select: { derived: true } }))
        ?.derived;
    const derived = await this.waiters.until(digest, null, DERIVE_MS, read, Boolean);
    if (!derived) throw new Problem('unavailable', 'Team did not check the Assistant in time. Try again.');
    return JSON.parse(derived);
  }

  async #refuse(caller: Caller, diagnostics: Diagnostic[]): Promise<never> {
    const codes = [...new Set(diagnostics.map(({ code }) => code))];
    await this.db.record(auditEvent(caller.workspace, 'assistant.refused', { ...by(caller), codes }));
    throw new Problem('invalid_assistant', 'The Assistant was not admitted: see the diagnostics.', {
      diagnostics,
    });
  }
}
