import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { type Actor, auditEvent, by, type Holder, INSTALLATION_LOG, SHARED } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { Log } from '@tokenward/service';
import { ConnectionList } from '../connections/connection-list.service.js';
import type { Connection, ConnectionsQuery } from '../connections/connections.schema.js';
import { Credentials } from '../connections/credentials.service.js';
import { clearStoredInputs } from '../connections/stored-inputs.service.js';
import { holdRole } from '../identity/hold-role.js';
import { revokeKeys } from '../identity/keys.service.js';
import { removePerson } from '../identity/people.service.js';
import { Journal } from '../operations/journal.service.js';
import type { PersonCaller } from '../platform/http/caller.js';
import { Scheduler } from '../platform/scheduler.service.js';
import { deleteRules } from '../rules/rules.service.js';
import type { Departure, RevokeEverything, Revoked } from './endings.schema.js';

const ORPHANS_MS = 60_000;
const TOKENWARD: Actor = { id: '00000000-0000-0000-0000-000000000000', name: 'Tokenward' };

/** Ends all that is a person's, or a workspace's. Access ends in one transaction, whether or not the broker is up. */
@Injectable()
export class Endings implements OnApplicationBootstrap {
  constructor(
    private readonly log: Log,
    private readonly db: Database,
    private readonly scheduler: Scheduler,
    private readonly credentials: Credentials,
    private readonly connections: ConnectionList,
    private readonly journal: Journal,
  ) {}

  onApplicationBootstrap(): void {
    this.scheduler.every(ORPHANS_MS, () => this.#endOrphans());
  }

  async removePerson(caller: PersonCaller, id: string): Promise<Departure> {
    const workspace_id = caller.workspace;
    const forgotten = await this.#pasted(caller, { person: id, mode: 'personal' });
    const approved = await this.db.change(async (tx, audit) => {
      await removePerson(tx, audit, caller, id);
      const assistants = await tx.$queryRaw<{ id: string; approvers: string[] }[]>`
        UPDATE assistants SET approvers = array_remove(approvers, ${id}::uuid)
        WHERE workspace_id = ${workspace_id} AND ${id}::uuid = ANY(approvers) RETURNING id, approvers::text[]`;
      await clearStoredInputs(tx, audit, { workspace_id, owner_id: id }, by(caller));
      await deleteRules(tx, audit, caller, { workspace_id, personal: true, maker_id: id });
      return assistants;
    });
    await this.#finish(caller, { workspace_id, owner_id: id });
    return {
      shared: (await this.connections.list(caller, { person: id, mode: 'shared' })).items,
      forgotten,
      without_approvers: approved.flatMap(({ id, approvers }) => (approvers.length === 0 ? id : [])),
    };
  }

  /** Keys go first, so that they stop even if the broker does not answer. It can be repeated. */
  async revokeEverything(
    caller: PersonCaller,
    { connections = true, keys = true }: RevokeEverything,
  ): Promise<Revoked> {
    const workspace_id = caller.workspace;
    const forgotten = connections ? await this.#pasted(caller, {}) : [];
    const counts = await this.db.change(async (tx, audit) => {
      audit(auditEvent(workspace_id, 'workspace.tokens_revoked', { ...by(caller), connections, keys }));
      return {
        keys: keys ? await revokeKeys(tx, audit, caller, { audit: false }) : 0,
        stored_inputs: connections ? await clearStoredInputs(tx, audit, { workspace_id }, by(caller)) : 0,
      };
    });
    try {
      const ended = connections ? await this.credentials.disconnectAll(caller, { workspace_id }) : 0;
      return { connections: ended, ...counts, forgotten };
    } finally {
      await this.journal.cancelWithdrawn(workspace_id);
    }
  }

  /** Its operations and packages, which may be many, are left to `Retention`. */
  async deleteWorkspace(caller: PersonCaller): Promise<void> {
    const where = { workspace_id: caller.workspace };
    await this.db.change(async (tx, audit) => {
      await tx.workspace.update({
        where: { id: caller.workspace },
        data: { deleted: true, name: caller.workspace },
      });
      await holdRole(tx, caller, 'owner');
      // These two go first: their row locks make this wait for any change that is adding to the other tables.
      await tx.membership.deleteMany({ where });
      await tx.assistant.deleteMany({ where });
      await tx.invitation.deleteMany({ where });
      await tx.ssoDomain.deleteMany({ where });
      await tx.agentKey.deleteMany({ where });
      await tx.storedInput.deleteMany({ where });
      await tx.rule.deleteMany({ where });
      await tx.webhook.deleteMany({ where });
      await tx.delivery.deleteMany({ where });
      await tx.deliveryStatus.deleteMany({ where });
      await tx.file.deleteMany({ where });
      for (const log of [caller.workspace, INSTALLATION_LOG])
        audit(auditEvent(log, 'workspace.deleted', { ...by(caller), workspace: caller.workspace }));
    });
    await this.#finish(caller, where);
  }

  async #pasted(caller: PersonCaller, which: ConnectionsQuery): Promise<Connection[]> {
    return (await this.connections.list(caller, which)).items.filter(({ pasted }) => pasted);
  }

  async #finish(caller: PersonCaller, which: { workspace_id: string; owner_id?: string }): Promise<void> {
    await this.journal.cancelWithdrawn(which.workspace_id);
    await this.credentials
      .disconnectAll(caller, which)
      .catch((err: Error) => this.log.warn({ err }, 'Connections are left to be revoked later.'));
  }

  /** The connections that nothing can use any more, and that a crash or an outage has left behind. */
  async #endOrphans(): Promise<void> {
    const orphans = await this.db.$queryRaw<(Holder & { provider: string })[]>`
      SELECT c.workspace_id, c.assistant, c.provider, c.owner_id FROM connections c
      JOIN workspaces w ON w.id = c.workspace_id
      LEFT JOIN assistants a ON (a.workspace_id, a.id) = (c.workspace_id, c.assistant)
      LEFT JOIN memberships m ON (m.workspace_id, m.person_id::text) = (c.workspace_id, c.owner_id)
      WHERE w.deleted OR (c.owner_id <> ${SHARED} AND m.person_id IS NULL)
        OR (c.owner_id <> ${SHARED}) <> coalesce(c.provider = ANY(a.personal_integrations), false)`;
    for (const orphan of orphans) await this.credentials.disconnectAll(TOKENWARD, orphan);
  }
}
