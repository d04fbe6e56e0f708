import { Injectable } from '@nestjs/common';
import { auditEvent, by, SHARED } from '@tokenward/contracts';
import { type CredentialKind, Database, type Transaction } from '@tokenward/database';
import { own } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import type { ApproversChoice, Mode } from '../assistants/assistants.schema.js';
import { Assistants } from '../assistants/assistants.service.js';
import { isPersonal, MODE_COLUMNS, type Policy } from '../assistants/policy.js';
import { notInstalled, type Release } from '../assistants/release.js';
import { Credentials } from '../connections/credentials.service.js';
import { clearStoredInputs } from '../connections/stored-inputs.service.js';
import { holdRole } from '../identity/hold-role.js';
import { Journal } from '../operations/journal.service.js';
import type { PersonCaller } from '../platform/http/caller.js';
import { deleteRules } from '../rules/rules.service.js';

/** What owners say of an installed Assistant: whose accounts it uses, who approves, and whether it runs at all. */
@Injectable()
export class Policies {
  constructor(
    private readonly db: Database,
    private readonly assistants: Assistants,
    private readonly credentials: Credentials,
    private readonly journal: Journal,
  ) {}

  /** Nothing that was given under one mode, credential or allow rule, is used under the other. */
  async setMode(
    caller: PersonCaller,
    release: Release,
    kind: CredentialKind,
    name: string,
    mode: Mode,
  ): Promise<void> {
    const { workspace: workspace_id, assistant, manifest } = release;
    const [declared, noun] =
      kind === 'connection'
        ? [manifest.integrations, 'Integration']
        : [manifest.stored_inputs, 'Stored Input'];
    if (!own<unknown>(declared, name))
      throw new Problem('not_found', `${assistant} declares no ${noun} ${name}.`);
    const [personal, column] = [mode === 'personal', MODE_COLUMNS[kind]];
    const endConnections = async (ofPeople: boolean): Promise<void> => {
      const whose = ofPeople ? { personal: true } : { owner_id: SHARED };
      if (kind === 'connection')
        await this.credentials.disconnectAll(caller, { workspace_id, assistant, provider: name, ...whose });
    };
    // If the broker missed an earlier change, connections of the new mode may be left over, and must not work again.
    if (isPersonal(await this.assistants.policy(workspace_id, assistant), kind, name) !== personal)
      await endConnections(personal);
    await this.db.change(async (tx, audit) => {
      const policy = await this.#lock(tx, caller, assistant);
      if (isPersonal(policy, kind, name) === personal) return;
      const names = personal ? [...policy[column], name] : policy[column].filter((other) => other !== name);
      await tx.assistant.updateMany({ where: { workspace_id, id: assistant }, data: { [column]: names } });
      const subject = { [kind === 'connection' ? 'provider' : 'name']: name };
      audit(
        auditEvent(workspace_id, 'assistant.mode_changed', { ...by(caller), assistant, ...subject, mode }),
      );
      await deleteRules(tx, audit, caller, { workspace_id, assistant, effect: 'allow' });
      if (kind === 'stored_input')
        await clearStoredInputs(tx, audit, { workspace_id, assistant, name }, by(caller));
    });
    await this.journal.cancelWithdrawn(workspace_id);
    await endConnections(!personal);
  }

  setApprovers(
    caller: PersonCaller,
    id: string,
    { people, not_caller = false }: ApproversChoice,
  ): Promise<void> {
    const workspace_id = caller.workspace;
    return this.db.change(async (tx, audit) => {
      await this.#lock(tx, caller, id);
      const found = await tx.person.findMany({
        where: { email: { in: people ?? [] }, memberships: { some: { workspace_id } } },
      });
      const stranger = people?.find((email) => !found.some((person) => person.email === email));
      if (stranger)
        throw new Problem('invalid_request', `${stranger} is not in this workspace.`, { pointer: '/people' });
      const data = {
        names_approvers: people !== undefined,
        approvers: found.map((person) => person.id),
        not_caller,
      };
      await tx.assistant.updateMany({ where: { workspace_id, id }, data });
      const details = { ...by(caller), assistant: id, people: people ?? null, not_caller };
      audit(auditEvent(workspace_id, 'assistant.approvers_set', details));
    });
  }

  setPaused(caller: PersonCaller, id: string, paused: boolean): Promise<void> {
    const workspace_id = caller.workspace;
    return this.db.change(async (tx, audit) => {
      if ((await this.#lock(tx, caller, id)).paused === paused) return;
      await tx.assistant.updateMany({ where: { workspace_id, id }, data: { paused } });
      audit(
        auditEvent(workspace_id, paused ? 'assistant.paused' : 'assistant.resumed', {
          ...by(caller),
          assistant: id,
        }),
      );
    });
  }

  /** Waits for credentials and rules that are just being given to it, and holds off others. */
  async #lock(tx: Transaction, caller: PersonCaller, id: string): Promise<Policy> {
    await holdRole(tx, caller, 'owner');
    const found = await tx.$executeRaw`
      SELECT FROM assistants WHERE workspace_id = ${caller.workspace} AND id = ${id} FOR NO KEY UPDATE`;
    if (found === 0) throw notInstalled(id);
    return this.assistants.policy(caller.workspace, id, tx);
  }
}
