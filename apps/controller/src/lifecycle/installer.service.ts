import { Injectable } from '@nestjs/common';
import { auditEvent, by } from '@tokenward/contracts';
import { Database, type Transaction } from '@tokenward/database';
import { sha256 } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import type { Assistant, Installation, Selection } from '../assistants/assistants.schema.js';
import { Assistants } from '../assistants/assistants.service.js';
import { chooseMarks, marksOf, requireUndenied, survivingMarks, withMarks } from '../assistants/marks.js';
import { isOwnersToChange, modesAfter } from '../assistants/policy.js';
import type { Release } from '../assistants/release.js';
import { Credentials } from '../connections/credentials.service.js';
import { StoredInputs } from '../connections/stored-inputs.service.js';
import { holdRole } from '../identity/hold-role.js';
import { People } from '../identity/people.service.js';
import { Journal } from '../operations/journal.service.js';
import { type Caller, holdersOf, may, personOf, requirePermission } from '../platform/http/index.js';
import { Settings } from '../platform/settings.js';
import type { Rule } from '../rules/rules.schema.js';
import { deleteRules, denyRules, Rules } from '../rules/rules.service.js';
import { replacement } from './replacement.js';
import type { Review } from './review.schema.js';
import type { Viewer } from './viewer.js';
import { assistantView } from './views.js';
import { leftBehind, widening } from './widening.js';

/** Which release an Assistant's id stands for: a first install, an upgrade, a rollback or an uninstall. */
@Injectable()
export class Installer {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly assistants: Assistants,
    private readonly people: People,
    private readonly credentials: Credentials,
    private readonly storedInputs: StoredInputs,
    private readonly rules: Rules,
    private readonly journal: Journal,
  ) {}

  async view(release: Release, viewer: Viewer): Promise<Assistant> {
    const held = await this.credentials.holdings(release, personOf(viewer.caller));
    const connectors = [...held.connections, ...held.storedInputs].map(({ connected_by }) => connected_by);
    const shown = {
      emails: await this.people.emailsOf(connectors),
      approverEmails: await this.assistants.approversOf(held),
      switches: await this.db.scopeSwitch.findMany(),
    };
    return assistantView(release, { ...held, ...shown }, viewer, this.settings);
  }

  async review(admitted: Release, viewer: Viewer): Promise<Review> {
    return this.#review(admitted, await this.assistants.find(admitted.workspace, admitted.assistant), viewer);
  }

  async #review(admitted: Release, installed: Release | undefined, viewer: Viewer): Promise<Review> {
    const release = withMarks(admitted, survivingMarks(installed, admitted));
    const { version = '', genesis = '' } = installed?.manifest.shimpz ?? {};
    const asks = widening(installed, release);
    const allow_rules = await this.#inheritedRules(viewer.caller, release, installed?.digest);
    const held = await this.credentials.heldNames(release);
    const policy = await this.assistants.policy(release.workspace, release.assistant);
    const unconnected = {
      ...{ ...policy, ...modesAfter(policy, installed?.manifest, release.manifest) },
      ...{ person: null, connections: [], storedInputs: [], emails: new Map() },
      approverEmails: await this.assistants.approversOf(policy),
    };
    const replaces =
      installed && installed.digest !== release.digest
        ? replacement(installed, release, held, leftBehind(installed, release, this.settings.catalog))
        : null;
    const asksMore = [...Object.values(asks), allow_rules].some((list) => list.length > 0);
    return {
      assistant: assistantView(
        release,
        {
          ...unconnected,
          switches: await this.db.scopeSwitch.findMany(),
          reviewed: true,
        },
        viewer,
        this.settings,
      ),
      installed: installed
        ? { version, genesis, digest: installed.digest, libraries: installed.libraries }
        : null,
      replaces,
      asks,
      allow_rules,
      widens: replaces !== null && (asksMore || replaces.other_creators),
      confirmation: sha256([installed?.digest, release.digest, ...allow_rules.map(({ id }) => id)].join(' ')),
      warnings: release.warnings,
    };
  }

  async install(
    release: Release,
    viewer: Viewer,
    choice: Omit<Selection, 'digest'> = {},
  ): Promise<Installation> {
    const { workspace: workspace_id, assistant: id, digest, manifest, contract, warnings } = release;
    const [{ caller }, { version }] = [viewer, manifest.shimpz];
    const before = await this.assistants.find(workspace_id, id);
    const review = await this.#review(release, before, viewer);
    const marks = chooseMarks(before, release, choice.marked_reads);
    const present = may(caller, 'assistants.confirm');
    const previous = review.installed?.digest ?? null;
    const keeps = !review.replaces || (choice.keep_credentials ?? !review.replaces.other_creators);
    const refuse = (why: string): never => {
      throw new Problem('confirmation_required', `${why} A signed-in person must confirm it.`, { review });
    };
    const requireAllowed = async (tx: Transaction): Promise<void> => {
      await holdRole(tx, caller, marks.added.length > 0 ? 'owner' : 'member');
      if (marks.added.length > 0) requireUndenied(marks.added, await denyRules(tx, workspace_id, id));
      if (previous !== digest) await this.#requireChanger(caller, id, tx);
      if (!present && previous !== digest && (await hasCredentials(tx, release)))
        refuse('This would change the code that uses its credentials.');
    };
    if (previous !== digest) await this.#requireChanger(caller, id);
    if (review.widens && !(present && choice.confirmation === review.confirmation))
      refuse(whyConfirm(review));
    if (marks.added.length > 0 && !may(caller, 'tools.mark'))
      throw new Problem('forbidden', `A tool is marked as a read only by ${holdersOf('tools.mark')}.`);
    if (marks.added.length > 0 && choice.confirmation !== review.confirmation)
      refuse('A tool that is marked as a read is called with no approval.');
    await requireAllowed(this.db);

    if (before) await this.#dropCredentials(caller, before, keeps ? release : undefined);
    const installed = await this.db.change(async (tx, audit) => {
      // Every change locks a membership before an Assistant, so that none can deadlock.
      await holdRole(tx, caller, 'member');
      const mark = present || previous !== digest ? { reviewed: present } : {};
      const data = { workspace_id, id, digest, ...mark, marked_reads: marks.all, installed_at: new Date() };
      const unchanged = { digest: previous ?? '', marked_reads: { equals: before ? marksOf(before) : [] } };
      const { count } = previous
        ? await tx.assistant.updateMany({ where: { workspace_id, id, ...unchanged }, data })
        : await tx.assistant.createMany({ data, skipDuplicates: true });
      if (count === 0) return false;
      // Again, as it may have been connected meanwhile, or the caller removed.
      await requireAllowed(tx);
      const modes = modesAfter(
        await this.assistants.policy(workspace_id, id, tx),
        before?.manifest,
        manifest,
      );
      await tx.assistant.updateMany({ where: { workspace_id, id }, data: modes });
      if (!keeps && (await hasCredentials(tx, release)))
        refuse('It was given a credential meanwhile, so review it again.');
      const inherited = await this.#inheritedRules(caller, release, previous ?? undefined, tx);
      if (inherited.some((rule) => !review.allow_rules.some(({ id }) => id === rule.id)))
        refuse('A rule was made for it meanwhile, so review it again.');
      // Nobody keeps another person's own rules for code that they have not seen.
      const others = { workspace_id, assistant: id, personal: true, maker_id: { not: caller.id } };
      if (previous !== digest) await deleteRules(tx, audit, caller, { ...others, effect: 'allow' });
      const details = { ...by(caller), assistant: id, version, digest, previous, confirmed: review.widens };
      audit(auditEvent(workspace_id, 'assistant.installed', details));
      const { added, removed } = marks;
      if (added.length + removed.length > 0)
        audit(
          auditEvent(workspace_id, 'assistant.reads_marked', {
            ...by(caller),
            assistant: id,
            digest,
            added,
            removed,
          }),
        );
      return true;
    });
    // Someone else was quicker, so what was reviewed is out of date.
    if (!installed) return this.install(release, viewer, choice);
    await this.journal.cancelWithdrawn(workspace_id);
    return { id, version, digest, contract, warnings };
  }

  async uninstall(caller: Caller, id: string): Promise<void> {
    const installed = await this.assistants.installed(caller.workspace, id);
    await this.#requireChanger(caller, id);
    await this.#dropCredentials(caller, installed);
    await this.db.change(async (tx, audit) => {
      await this.#requireChanger(caller, id, tx);
      const { count } = await tx.assistant.deleteMany({ where: { workspace_id: caller.workspace, id } });
      const details = { ...by(caller), assistant: id, digest: installed.digest };
      if (count > 0) audit(auditEvent(caller.workspace, 'assistant.uninstalled', details));
      // Other code may later be installed under the same id. Its deny rules still hold for that.
      await deleteRules(tx, audit, caller, {
        workspace_id: caller.workspace,
        assistant: id,
        effect: 'allow',
      });
    });
    await this.journal.cancelWithdrawn(caller.workspace);
  }

  async #requireChanger(caller: Caller, id: string, tx?: Transaction): Promise<void> {
    if (isOwnersToChange(await this.assistants.policy(caller.workspace, id, tx)))
      requirePermission(
        caller,
        'workspace.manage',
        `${id} has personal accounts or approvers, or is paused, so this`,
      );
  }

  /** The allow rules that were made for other code, and that would now cover this. */
  async #inheritedRules(
    caller: Caller,
    { assistant, digest }: Release,
    installed?: string,
    tx?: Transaction,
  ): Promise<Rule[]> {
    if (installed === undefined || installed === digest) return [];
    return (await this.rules.list(caller, assistant, tx)).filter(({ effect }) => effect === 'allow');
  }

  /** Comes before the change, so that the next release never meets a credential that was not meant for it. */
  async #dropCredentials(caller: Caller, installed: Release, next?: Release): Promise<void> {
    const { workspace: workspace_id, assistant } = installed;
    const { providers, storedInputs } = leftBehind(installed, next, this.settings.catalog);
    for (const provider of providers)
      await this.credentials.disconnectAll(caller, { workspace_id, assistant, provider });
    await this.storedInputs.clear({ workspace_id, assistant, name: { in: storedInputs } }, by(caller));
  }
}

function whyConfirm({ replaces, allow_rules }: Review): string {
  if (replaces?.other_creators) return `This replaces ${replaces.name} with another creator's code.`;
  return allow_rules.length > 0
    ? 'Rules would allow writes of this new code.'
    : 'This version asks for more than the installed one.';
}

/** A consent that is under way counts: the person began it for the code that was installed then. */
async function hasCredentials(
  tx: Transaction,
  { workspace: workspace_id, assistant }: Release,
): Promise<boolean> {
  const where = { workspace_id, assistant };
  const consents = await tx.consent.count({ where: { ...where, expires_at: { gt: new Date() } } });
  return consents + (await tx.connection.count({ where })) + (await tx.storedInput.count({ where })) > 0;
}
