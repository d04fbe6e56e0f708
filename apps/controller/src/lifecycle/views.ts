import type { Language } from '@tokenward/schemas';
import type { Assistant, Integration } from '../assistants/assistants.schema.js';
import type { Release } from '../assistants/release.js';
import { actionViews, declaredReads, storedInputView, translate } from '../assistants/views.js';
import { connectionFor, type Holdings, storedInputFor } from '../connections/holdings.js';
import type { Caller } from '../platform/http/caller.js';
import { PAGES } from '../platform/links.js';

export interface Viewer {
  caller: Caller;
  language: Language;
}

interface Installed extends Holdings {
  connections: (Holdings['connections'][number] & { granted_scopes: string[]; connected_at: Date })[];
  reviewed: boolean;
}

/** An Assistant, with the state of its credentials. */
export function assistantView(
  release: Release,
  held: Installed,
  { caller, language }: Viewer,
  publicUrl: string,
): Assistant {
  const { manifest, workspace, digest } = release;
  const { id, version, name, summary, description, genesis, creators, github } = manifest.shimpz;
  const integration = ([provider, { scopes }]: [string, { scopes: string[] }]): Integration => {
    const found = held.connections.find((connection) => connection.provider === provider);
    return {
      provider,
      scopes,
      state: connectionFor(manifest, provider, held)
        ? 'connected'
        : found
          ? 'needs_reconnect'
          : 'not_connected',
      missing_scopes: found ? scopes.filter((scope) => !found.granted_scopes.includes(scope)) : [],
      connected_at: found?.connected_at.toISOString() ?? null,
      connect_url: publicUrl + PAGES.connect(workspace, id, provider),
    };
  };
  return {
    ...{
      id,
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
    spec: manifest.shimpz.spec,
    allowed_hosts: manifest.network.allowed_hosts,
    reads: declaredReads(manifest),
    integrations: Object.entries(manifest.integrations).map(integration),
    stored_inputs: Object.keys(manifest.stored_inputs).map((input) => ({
      ...storedInputView(release, input, language),
      held: storedInputFor(manifest, input, held) !== null,
    })),
    actions: actionViews(release, caller, language),
    libraries: release.libraries,
  };
}
