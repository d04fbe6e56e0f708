import { type ActionContract, isPlanned, type Manifest, remoteToolOf } from '@tokenward/contracts';
import type { Language } from '@tokenward/schemas';
import { type Caller, mayCall, personOf } from '../platform/http/caller.js';
import type { Action, Assistant, StoredInput } from './assistants.schema.js';
import { personalOf } from './policy.js';
import type { Release } from './release.js';

export function translate({ translations }: Release, language: Language, english: string): string {
  const catalog = translations[language] ?? {};
  return (Object.hasOwn(catalog, english) && catalog[english]) || english;
}

export function storedInputView(release: Release, id: string, language: Language): StoredInput {
  const { label = id, description = '', host = '', help_url } = release.manifest.stored_inputs[id] ?? {};
  const say = (english: string): string => translate(release, language, english);
  return { id, label: say(label), description: say(description), host, help_url };
}

export const declaredReads = ({ network }: Manifest): string[] =>
  (network.reads ?? []).map(({ method, host, path }) => `${method} ${host}${path}`);

/** A key that is no person's has no personal account. */
export function callable({ assistant, contract, modes }: Release, caller: Caller): ActionContract[] {
  const needsPerson = (action: ActionContract): boolean =>
    modes !== undefined && personalOf(modes, action).includes(true);
  return contract.actions.filter(
    (action) => mayCall(caller, assistant, action.id) && (personOf(caller) !== null || !needsPerson(action)),
  );
}

export function actionViews(release: Release, caller: Caller, language: Language): Action[] {
  return callable(release, caller).map((action) => ({
    assistant: release.assistant,
    ...action,
    planned: isPlanned(release.contract.version, action),
    remote_tool: remoteToolView(action),
    unchecked_post: hasUncheckedPost(release, action),
    description: translate(release, language, action.description),
  }));
}

export const withoutSchemas = (assistant: Assistant): Assistant => ({
  ...assistant,
  actions: assistant.actions.map((action) => ({ ...action, input_schema: {}, output_schema: {} })),
});

function remoteToolView(action: ActionContract): Action['remote_tool'] {
  const request = remoteToolOf(action);
  return request && { url: request.url, name: request.tool, read_hint: request.read_hint ?? false };
}

/** No catalog knows a Stored Input's routes, so a POST that searches cannot be told from one that writes. */
function hasUncheckedPost({ manifest }: Release, { effect, stored_inputs }: ActionContract): boolean {
  const canPost = (id: string): boolean =>
    manifest.stored_inputs[id]?.routes?.some(({ method }) => method === 'POST') ?? true;
  return manifest.shimpz.spec === 1 && effect === 'read_only' && stored_inputs.some(canPost);
}
