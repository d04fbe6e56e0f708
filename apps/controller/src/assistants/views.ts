import type { Language } from '@tokenward/schemas';
import { type Caller, mayCall } from '../http/caller.js';
import { type Holdings, isHeld, serves } from '../integrations/credentials.js';
import { PAGES } from '../links.js';
import type { Action, Assistant, Integration, StoredInput } from './assistants.api.js';
import type { Release } from './assistants.js';

export interface Viewer {
  caller: Caller;
  language: Language;
}

export function translate({ translations }: Release, language: Language, english: string): string {
  const catalog = translations[language] ?? {};
  return (Object.hasOwn(catalog, english) && catalog[english]) || english;
}

export function storedInputView(release: Release, id: string, language: Language): StoredInput {
  const { label = id, description = '', host = '', help_url } = release.manifest.stored_inputs[id] ?? {};
  return {
    id,
    label: translate(release, language, label),
    description: translate(release, language, description),
    host,
    help_url,
  };
}

export function actionViews(release: Release, { caller, language }: Viewer): Action[] {
  const assistant = release.manifest.shimpz.id;
  return release.contract.actions
    .filter(({ id }) => mayCall(caller, assistant, id))
    .map((action) => ({
      assistant,
      ...action,
      description: translate(release, language, action.description),
    }));
}

export function assistantView(
  release: Release,
  { connections, storedInputs }: Holdings,
  viewer: Viewer,
  publicUrl: string,
): Assistant {
  const { shimpz, network, integrations } = release.manifest;
  const integration = ([provider, { scopes }]: [string, { scopes: string[] }]): Integration => {
    const connection = connections.find((candidate) => candidate.provider === provider);
    return {
      provider,
      scopes,
      state: !connection ? 'not_connected' : serves(connection, release) ? 'connected' : 'needs_reconnect',
      missing_scopes: connection ? scopes.filter((scope) => !connection.granted_scopes.includes(scope)) : [],
      connected_at: connection?.connected_at.toISOString() ?? null,
      connect_url: publicUrl + PAGES.connect(release.workspace, shimpz.id, provider),
    };
  };
  return {
    id: shimpz.id,
    version: shimpz.version,
    digest: release.digest,
    name: shimpz.name,
    summary: translate(release, viewer.language, shimpz.summary),
    description: translate(release, viewer.language, shimpz.description),
    genesis: shimpz.genesis,
    creators: shimpz.creators,
    github: shimpz.github,
    language: release.language,
    allowed_hosts: network.allowed_hosts,
    integrations: Object.entries(integrations).map(integration),
    stored_inputs: Object.keys(release.manifest.stored_inputs).map((id) => ({
      ...storedInputView(release, id, viewer.language),
      held: storedInputs.some((input) => input.name === id && isHeld(input, release)),
    })),
    actions: actionViews(release, viewer),
  };
}
