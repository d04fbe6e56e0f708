import { Injectable } from '@nestjs/common';
import {
  type ActionContract,
  auditEvent,
  type Credentials as Pinned,
  type JsonObject,
  type Manifest,
} from '@tokenward/contracts';
import { type Connection, Database, type StoredInput } from '@tokenward/database';
import { canonicalJson, sha256 } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import type { Release } from '../assistants/assistants.js';
import { AuditLog } from '../audit/audit-log.js';
import { PAGES } from '../links.js';
import { Journal } from '../operations/journal.js';
import { Settings } from '../settings.js';
import { Broker } from './broker.js';

/** As much of an Assistant's rows in the vault as it takes to choose among them. */
export interface Usable {
  connections: Pick<Connection, 'id' | 'provider' | 'requested_scopes' | 'broken'>[];
  storedInputs: Pick<StoredInput, 'id' | 'name' | 'placement'>[];
}

export interface Holdings extends Usable {
  connections: (Usable['connections'][number] & Pick<Connection, 'granted_scopes' | 'connected_at'>)[];
}

/** Which credentials the vault holds for an Assistant. The Controller knows their ids and never their values. */
@Injectable()
export class Credentials {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly broker: Broker,
    private readonly audit: AuditLog,
    private readonly journal: Journal,
  ) {}

  async holdings({ workspace, manifest }: Release): Promise<Holdings> {
    const where = { workspace_id: workspace, assistant: manifest.shimpz.id };
    return {
      connections: await this.db.connection.findMany({ where, omit: { sealed_tokens: true } }),
      storedInputs: await this.db.storedInput.findMany({ where, omit: { sealed_value: true } }),
    };
  }

  /** The credentials for one operation. It stays with these, so that it never moves on to another account. */
  pin(release: Release, action: ActionContract, { connections, storedInputs }: Usable): Pinned {
    const held = storedInputs.filter((input) => isHeld(input, release));
    const connectionOf = (provider: string): [string, string] => {
      const connection = connections.find(
        (candidate) => candidate.provider === provider && serves(candidate, release),
      );
      if (connection) return [provider, connection.id];
      const url =
        this.settings.publicUrl + PAGES.connect(release.workspace, release.manifest.shimpz.id, provider);
      throw new Problem('integration_not_connected', `A person must connect ${provider} first.`, {
        provider,
        url,
      });
    };
    return {
      connections: Object.fromEntries(action.integrations.map(connectionOf)),
      stored_inputs: Object.fromEntries(
        held.flatMap(({ name, id }) => (action.stored_inputs.includes(name) ? [[name, id]] : [])),
      ),
    };
  }

  async pinIfConnected(release: Release, action: ActionContract): Promise<Pinned | undefined> {
    const holdings = await this.holdings(release);
    try {
      return this.pin(release, action, holdings);
    } catch (error) {
      if (error instanceof Problem) return undefined;
      throw error;
    }
  }

  /** Has the broker seal a Stored Input, and gives its id. */
  async store(
    { workspace: workspace_id, manifest }: Release,
    name: string,
    value: string,
    actor: string,
  ): Promise<string> {
    const assistant = manifest.shimpz.id;
    const placement = placementOf(manifest, name);
    const { id } = await this.broker.post('/controller/stored-inputs/seal', {
      workspace_id,
      assistant,
      name,
      placement,
      value,
    });
    await this.audit.append([auditEvent(workspace_id, 'stored_input.set', { actor, assistant, name })]);
    return id;
  }

  async clear(
    workspace_id: string,
    which: { assistant: string; name: string; id?: string },
    why: JsonObject,
  ): Promise<void> {
    const { assistant, name } = which;
    const { count } = await this.db.storedInput.deleteMany({ where: { workspace_id, ...which } });
    if (count > 0)
      await this.audit.append([
        auditEvent(workspace_id, 'stored_input.cleared', { ...why, assistant, name }),
      ]);
  }

  /** Stops the operations that depend on a connection, then revokes it. */
  async disconnect(
    workspace_id: string,
    assistant: string,
    provider: string,
    person_id: string,
  ): Promise<{ revoked_at_provider: boolean }> {
    const connection = await this.db.connection.findFirst({
      where: { workspace_id, assistant, provider },
      select: { id: true },
    });
    if (connection)
      await this.journal.cancel(
        { workspace_id, assistant, credentials: { contains: connection.id } },
        `${provider} was disconnected.`,
      );
    return this.broker.post('/controller/connections/revoke', {
      workspace_id,
      assistant,
      provider,
      person_id,
    });
  }
}

/** A connection serves only a release that asks for no scope beyond what the person was shown. */
export function serves(connection: Usable['connections'][number], { manifest }: Release): boolean {
  const scopes = manifest.integrations[connection.provider]?.scopes;
  return (
    !connection.broken && (scopes?.every((scope) => connection.requested_scopes.includes(scope)) ?? false)
  );
}

export function isHeld({ name, placement }: Usable['storedInputs'][number], { manifest }: Release): boolean {
  return placement === placementOf(manifest, name);
}

/** Stands for where and how a manifest sends a Stored Input. A value is held only for the placement it was given for. */
export function placementOf(manifest: Manifest, name: string): string {
  const { host, header, scheme, query, hmac, routes } = manifest.stored_inputs[name] ?? {};
  return sha256(canonicalJson({ host, header, scheme, query, hmac, routes }));
}

/** Whether every credential that both name is the same one. */
export function sameAccounts(
  a: Pinned,
  b: Pinned,
  kinds: (keyof Pinned)[] = ['connections', 'stored_inputs'],
): boolean {
  return kinds.every((kind) =>
    Object.entries(a[kind]).every(([name, id]) => !Object.hasOwn(b[kind], name) || b[kind][name] === id),
  );
}
