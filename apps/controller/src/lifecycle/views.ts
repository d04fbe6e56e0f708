import type { CredentialKind, StoredInput } from '@tokenward/database';
import type { Assistant } from '../assistants/assistants.schema.js';
import { isPersonal, type Policy } from '../assistants/policy.js';
import type { Release } from '../assistants/release.js';
import { actionViews, declaredReads, storedInputView, translate } from '../assistants/views.js';
import { connectionOf, type Holdings, storedInputFor } from '../connections/holdings.js';
import { integrationView, type ShownConnection } from '../connections/integration-view.js';
import { PAGES } from '../platform/links.js';
import type { Settings } from '../platform/settings.js';
import type { Viewer } from './viewer.js';

interface Installed extends Holdings, Policy {
  connections: ShownConnection[];
  storedInputs: Omit<StoredInput, 'sealed_value'>[];
  /** Of those who connected them, by id. */
  emails: Map<string | null, string>;
  approverEmails: string[] | null;
  switches: { provider: string; enabled_scopes: string[] }[];
  reviewed: boolean;
}

/** An Assistant, with the state of its credentials. */
export function assistantView(
  release: Release,
  held: Installed,
  { caller, language }: Viewer,
  { publicUrl, catalog }: Settings,
): Assistant {
  const { manifest, workspace, digest, assistant: id } = release;
  const { version, name, summary, description, genesis, creators, github } = manifest.shimpz;
  const whose = (kind: CredentialKind, name: string, row?: { connected_by: string | null }) => ({
    mode: isPersonal(held, kind, name) ? ('personal' as const) : ('shared' as const),
    connected_by: (row && held.emails.get(row.connected_by)) ?? null,
  });
  const integration = (provider: string) => {
    const connection = connectionOf(held, provider);
    const enabledScopes = held.switches.find((row) => row.provider === provider)?.enabled_scopes;
    return {
      ...integrationView(release, provider, { provider: catalog.get(provider), connection, enabledScopes }),
      ...whose('connection', provider, connection),
      connect_url: publicUrl + PAGES.connect(workspace, id, provider),
    };
  };
  const storedInput = (input: string) => {
    const row = storedInputFor(manifest, input, held);
    return {
      ...storedInputView(release, input, language),
      ...whose('stored_input', input, row),
      held: row !== undefined,
    };
  };
  return {
    ...{
      id,
      manifest_id: manifest.shimpz.id,
      version,
      digest,
      name,
      genesis,
      creators,
      github,
      language: release.language,
      reviewed: held.reviewed,
    },
    summary: translate(release, language, summary),
    description: translate(release, language, description),
    paused: held.paused,
    approvers: { people: held.approverEmails, not_caller: held.not_caller },
    spec: manifest.shimpz.spec,
    allowed_hosts: manifest.network.allowed_hosts,
    reads: declaredReads(manifest),
    integrations: Object.keys(manifest.integrations).map(integration),
    stored_inputs: Object.keys(manifest.stored_inputs).map(storedInput),
    actions: actionViews(release, caller, language),
    libraries: release.libraries,
  };
}
