import { Injectable } from '@nestjs/common';
import { providerOf } from '@tokenward/catalog';
import {
  type Actor,
  actorOf,
  type BrokerApiForController,
  type Holder,
  MCP_PROVIDER,
  REFRESH_INTERRUPTED,
  SHARED,
} from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import type { Language } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import type { Mode } from '../assistants/assistants.schema.js';
import { Assistants } from '../assistants/assistants.service.js';
import { isPersonal } from '../assistants/policy.js';
import type { Release } from '../assistants/release.js';
import { storedInputView } from '../assistants/views.js';
import { Broker } from '../platform/broker.service.js';
import { type Caller, type Permission, requirePermission } from '../platform/http/index.js';
import { PAGES } from '../platform/links.js';
import { Settings } from '../platform/settings.js';
import type { Credential } from './holdings.js';
import type { ConsentQuery } from './providers.schema.js';

type Which = Omit<BrokerApiForController['/controller/connections/revoke-all']['body'], 'actor'>;

/** An Assistant's credentials, which the broker seals. The Controller knows their ids and never their values. */
@Injectable()
export class Credentials {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly broker: Broker,
    private readonly assistants: Assistants,
  ) {}

  /** Whose accounts these are, as far as is known without asking a provider. */
  async accounts(release: Release, used: Credential[], language: Language) {
    const ids = used.flatMap(({ credential_id }) => credential_id ?? []);
    const known = await this.db.$queryRaw<
      { id: string; account_name: string | null; email: string | null }[]
    >`
      SELECT c.id, account_name, email FROM (
        SELECT id, account_name, connected_by FROM connections WHERE id = ANY(${ids}::uuid[])
        UNION ALL SELECT id, NULL, connected_by FROM stored_inputs WHERE id = ANY(${ids}::uuid[])
      ) c LEFT JOIN people p ON p.id = connected_by`;
    return used.map(({ kind, name, credential_id, personal }) => {
      const row = known.find(({ id }) => id === credential_id);
      return {
        name:
          kind === 'connection'
            ? (providerOf(this.settings.catalog, name, release.manifest.integrations[name]?.scopes)?.name ??
              name)
            : storedInputView(release, name, language).label,
        account: row?.account_name ?? undefined,
        connected_by: row?.email ?? undefined,
        personal,
      };
    });
  }

  /** The shared credentials, and one person's. */
  async holdings({ workspace: workspace_id, assistant }: Release, person: string | null) {
    const where = { workspace_id, assistant, owner_id: { in: [SHARED, person ?? SHARED] } };
    const [policy, connections, storedInputs] = await Promise.all([
      this.assistants.policy(workspace_id, assistant),
      this.db.connection.findMany({ where, omit: { sealed_tokens: true } }),
      this.db.storedInput.findMany({ where, omit: { sealed_value: true } }),
    ]);
    return { ...policy, person, connections, storedInputs };
  }

  /** The names under which anybody has a credential. */
  async heldNames({ workspace: workspace_id, assistant }: Release) {
    const where = { workspace_id, assistant };
    const connections = await this.db.connection.groupBy({ by: 'provider', where });
    const inputs = await this.db.storedInput.groupBy({ by: 'name', where });
    return {
      providers: connections.map(({ provider }) => provider),
      storedInputs: inputs.map(({ name }) => name),
    };
  }

  /** Where a caller's own request about a credential belongs. A shared one takes the permission `ifShared`. */
  async holder(
    caller: Caller,
    { assistant, kind, name, mode }: Pick<Credential, 'kind' | 'name'> & { assistant: string; mode?: Mode },
    ifShared: Permission,
  ): Promise<Holder> {
    const personal = isPersonal(await this.assistants.policy(caller.workspace, assistant), kind, name);
    if (mode && personal !== (mode === 'personal'))
      throw new Problem(
        'confirmation_required',
        `${name} is no longer ${mode}, so nothing was connected. Look again.`,
      );
    if (!personal) requirePermission(caller, ifShared, `${name} is shared, so this`);
    return { workspace_id: caller.workspace, assistant, owner_id: personal ? caller.id : SHARED };
  }

  /** Has the broker ask the providers about connections that they have not vouched for lately. */
  async check({ workspace: workspace_id, assistant }: Release, owner_id: string): Promise<void> {
    const due = await this.db.connection.count({
      where: {
        workspace_id,
        assistant,
        owner_id: { in: [SHARED, owner_id] },
        broken: false,
        check_at: { lte: new Date() },
      },
    });
    // What is known is still shown while the broker is down.
    if (due > 0)
      await this.broker
        .post('/controller/connections/check', { workspace_id, assistant, owner_id })
        .catch(() => undefined);
  }

  /** Says where to connect again, if one of these credentials has ended at its provider. */
  async howToReconnect(used: Credential[]): Promise<string | undefined> {
    const ids = used.flatMap(({ kind, credential_id }) => (kind === 'connection' && credential_id) || []);
    const ended =
      ids.length > 0 &&
      (await this.db.connection.findFirst({
        where: { id: { in: ids }, broken: true },
        select: { workspace_id: true, assistant: true, provider: true, client_id: true, failure: true },
      }));
    if (!ended) return undefined;
    const url = this.settings.publicUrl + PAGES.connect(ended.workspace_id, ended.assistant, ended.provider);
    const why = ended.failure === REFRESH_INTERRUPTED ? 'A renewal of its tokens was interrupted. ' : '';
    return ended.client_id === null
      ? `A person must paste a new token for ${ended.provider}, at ${url}`
      : `${why}A person must connect ${ended.provider} again, at ${url}`;
  }

  async workspacesWithBroken(): Promise<string[]> {
    const groups = await this.db.connection.groupBy({ by: 'workspace_id', where: { broken: true } });
    return groups.map(({ workspace_id }) => workspace_id);
  }

  /** Gives the provider's consent page. `seen` is what the person was shown. */
  async beginConsent(
    caller: Caller,
    assistant: string,
    provider: string,
    seen: ConsentQuery,
  ): Promise<{ url: string }> {
    const { manifest, digest } = await this.assistants.installed(caller.workspace, assistant);
    const scopes = manifest.integrations[provider]?.scopes;
    if (!scopes) throw new Problem('not_found', `${assistant} declares no Integration ${provider}.`);
    const redirect_uri =
      this.settings.publicUrl + (provider === MCP_PROVIDER ? PAGES.mcpCallback : PAGES.oauthCallback);
    const slot = await this.#slot(caller, assistant, provider, 'shared.connect', seen.mode);
    const body = { ...slot, scopes, person_id: caller.id, redirect_uri };
    // Format 1 has the person authorize exactly the declared scopes.
    const whole = manifest.shimpz.spec === 1;
    return this.broker.post('/controller/consents/begin', { ...body, whole, digest: seen.digest ?? digest });
  }

  /** Takes the query with which the provider sent the person back, and gives the page to go on to. */
  async completeConsent(
    caller: Caller,
    query: string,
    remote: boolean,
  ): Promise<{ workspace: string; url: string }> {
    const done = await this.broker.post('/controller/consents/complete', {
      actor: actorOf(caller),
      query,
      remote,
    });
    const outcome = new URLSearchParams({ connected: done.provider });
    if (done.missing_scopes.length > 0) outcome.set('missing_scopes', done.missing_scopes.join(' '));
    const url = `${PAGES.assistant(done.workspace_id, done.assistant)}?${outcome.toString()}`;
    return { workspace: done.workspace_id, url };
  }

  async disconnect(caller: Caller, assistant: string, provider: string) {
    const slot = await this.#slot(caller, assistant, provider, 'shared.revoke');
    return this.broker.post('/controller/connections/revoke', { ...slot, actor: actorOf(caller) });
  }

  /** Says how many it ended. */
  async disconnectAll(actor: Actor, which: Which): Promise<number> {
    const body = { ...which, actor: actorOf(actor) };
    return (await this.broker.post('/controller/connections/revoke-all', body)).count;
  }

  async tryConnection(caller: Caller, assistant: string, provider: string) {
    return this.broker.post(
      '/controller/connections/try',
      await this.#slot(caller, assistant, provider, 'workspace.read'),
    );
  }

  async confirmRoutes(caller: Caller, assistant: string, provider: string): Promise<void> {
    const slot = await this.#slot(caller, assistant, provider, 'shared.connect');
    if ((await this.db.connection.count({ where: slot })) === 0)
      throw new Problem('not_found', `${assistant} is not connected to ${provider}.`);
    await this.broker.post('/controller/connections/confirm-routes', { ...slot, actor: actorOf(caller) });
  }

  async #slot(caller: Caller, assistant: string, provider: string, ifShared: Permission, mode?: Mode) {
    return {
      ...(await this.holder(caller, { assistant, kind: 'connection', name: provider, mode }, ifShared)),
      provider,
    };
  }
}
