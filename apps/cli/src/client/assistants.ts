import type { Assistant } from '@tokenward/api';
import { confirm } from '../ask.js';
import { Exit, warn } from '../terminal.js';
import { ASSISTANT, dataOf, INTEGRATION, namingValue, readAssistant, W } from './api.js';
import { type ClientOptions, signedIn } from './login.js';
import { obstaclesTo } from './obstacles.js';
import { type Fields, linesOf, list, type ListOptions, report, show } from './output.js';
import { asPerson, type ChangeOptions } from './person.js';
import { tellWhereToRevoke } from './revocations.js';

export function listAssistants(options: ListOptions & { bundled?: boolean }): Promise<void> {
  const { api, path } = signedIn(options);
  if (options.bundled)
    return list(options, (query) => api.GET('/v1/bundled-assistants', { params: { query } }), {
      ID: ({ id }) => id,
      VERSION: ({ version }) => version,
      SUMMARY: ({ summary }) => summary,
    });
  return list(
    options,
    (page) => api.GET(`${W}/assistants`, { params: { path, query: { ...page, schemas: 'false' } } }),
    {
      ID: ({ id }) => id,
      VERSION: ({ version }) => version,
      NAME: ({ name }) => name,
      ACTIONS: ({ actions }) => actions.length,
      'TO CONNECT': ({ integrations, stored_inputs }) => [
        ...integrations.flatMap(({ provider, state }) => (state === 'connected' ? [] : provider)),
        ...stored_inputs.flatMap(({ id, held }) => (held ? [] : id)),
      ],
      REVIEWED: ({ reviewed }) => reviewed,
      PAUSED: ({ paused }) => paused,
    },
  );
}

const withFacts = (name: string, ...facts: (string | false | null | undefined)[]): string =>
  `${name} (${facts.filter(Boolean).join('; ')})`;

const approversOf = ({ approvers: { people, not_caller } }: Assistant): string =>
  `${people ? people.join(', ') || 'nobody' : 'any member'}${not_caller ? ', but never the caller' : ''}`;

const fieldsOf = (assistant: Assistant): Fields => ({
  Name: assistant.name,
  Version: `${assistant.version} (${assistant.digest.slice(0, 12)})`,
  Summary: assistant.summary,
  Creators: assistant.creators,
  Reviewed: assistant.reviewed,
  Paused: assistant.paused,
  Approvers: approversOf(assistant),
  Hosts: assistant.allowed_hosts,
  'POSTs that only read': assistant.reads,
  Integrations: assistant.integrations.map(
    ({ provider, mode, state, account, connected_by, scopes, missing_scopes, problem }) =>
      withFacts(
        provider,
        mode,
        state,
        problem,
        account && `as ${account}`,
        connected_by && `by ${connected_by}`,
        scopes.join(' '),
        missing_scopes.length > 0 && `lacks ${missing_scopes.join(' ')}`,
      ),
  ),
  'Stored Inputs': assistant.stored_inputs.map(({ id, mode, held, host, connected_by }) =>
    withFacts(
      id,
      mode,
      held ? 'saved' : 'not saved',
      connected_by && `by ${connected_by}`,
      `sent to ${host}`,
    ),
  ),
  Libraries: assistant.libraries.map(({ name, version }) => `${name} ${version}`),
  Actions: assistant.actions.map(({ id, effect, unchecked_post }) =>
    withFacts(id, effect, unchecked_post && 'can POST with a Stored Input'),
  ),
});

export const describeAssistant = (assistant: Assistant): string[] => linesOf(fieldsOf(assistant));

export async function showAssistant(id: string, options: ClientOptions): Promise<void> {
  const { api, path } = signedIn(options);
  const assistant = await readAssistant(api, path, id);
  show(options, assistant, fieldsOf(assistant));
}

export function listVersions(assistant: string, options: ListOptions): Promise<void> {
  const { api, path } = signedIn(options);
  return list(
    options,
    (query) => api.GET(`${ASSISTANT}/versions`, { params: { path: { ...path, assistant }, query } }),
    {
      DIGEST: ({ digest }) => digest.slice(0, 12),
      VERSION: ({ version }) => version,
      UPLOADED: ({ uploaded_at }) => uploaded_at,
      STATE: ({ installed }) => (installed ? 'installed' : ''),
    },
  );
}

export async function uninstall(assistant: string, options: ChangeOptions): Promise<void> {
  const { api, path } = signedIn(options);
  await confirm(`Uninstall ${assistant}? Its connections, Stored Inputs and allow rules end.`, options);
  await api.DELETE(ASSISTANT, { params: { path: { ...path, assistant } } });
  report(options, { id: assistant, uninstalled: true }, `Uninstalled ${assistant}.`);
  await tellWhereToRevoke(api, path, assistant);
}

export async function setMode(
  assistant: string,
  name: string,
  mode: 'shared' | 'personal',
  options: ChangeOptions,
): Promise<void> {
  const { api, path: workspace } = signedIn(options);
  const before = await readAssistant(api, workspace, assistant);
  const integration = before.integrations.find(({ provider }) => provider === name);
  const was = (integration ?? before.stored_inputs.find(({ id }) => id === name))?.mode;
  if (!was) throw new Exit(1, `${assistant} declares no Integration or Stored Input ${name}.`);
  if (mode === 'personal') (await obstaclesTo(api, before, integration)).forEach(warn);
  if (was === mode) return report(options, before, `${name} is ${mode} already.`);
  await confirm(
    `Make ${name} ${mode}? Every ${was} connection to it ends, and so do the allow rules of ${assistant}.`,
    options,
  );
  const [path, body] = [{ ...workspace, assistant }, { mode }];
  const after = await asPerson(options, (present) =>
    integration
      ? dataOf(present.PUT(INTEGRATION, { params: { path: { ...path, provider: name } }, body }))
      : dataOf(
          present.PUT(`${ASSISTANT}/stored-inputs/{name}/mode`, {
            params: { path: { ...path, name } },
            body,
          }),
        ),
  );
  report(options, after, `${name} is ${mode} now.`);
}

/** What is not named stays as it is. */
export async function setApprovers(
  assistant: string,
  emails: string[],
  options: ChangeOptions & { anyMember?: boolean; notCaller?: boolean; allowCaller?: boolean },
): Promise<void> {
  const { anyMember, notCaller, allowCaller } = options;
  if (anyMember && emails.length > 0) throw new Exit(2, 'Give emails or --any-member, not both.');
  if (emails.length === 0 && !anyMember && !notCaller && !allowCaller)
    throw new Exit(2, 'Give emails, --any-member, --not-caller or --allow-caller.');
  const after = await asPerson(options, async (api, path) => {
    const { approvers } = await readAssistant(api, path, assistant);
    const people = anyMember ? undefined : emails.length > 0 ? emails : (approvers.people ?? undefined);
    const body = { people, not_caller: !allowCaller && (notCaller ?? approvers.not_caller) };
    return dataOf(api.PUT(`${ASSISTANT}/approvers`, { params: { path: { ...path, assistant } }, body }));
  }).catch(namingValue('people', emails));
  report(options, after, `Who may approve: ${approversOf(after)}.`);
}

export async function pauseAssistant(assistant: string, options: ClientOptions): Promise<void> {
  const { api, path } = signedIn(options);
  await api.PUT(`${ASSISTANT}/pause`, { params: { path: { ...path, assistant } } });
  report(options, { id: assistant, paused: true }, `Paused ${assistant}.`);
}

export async function resumeAssistant(assistant: string, options: ChangeOptions): Promise<void> {
  await asPerson(options, (api, path) =>
    api.DELETE(`${ASSISTANT}/pause`, { params: { path: { ...path, assistant } } }),
  );
  report(options, { id: assistant, paused: false }, `Resumed ${assistant}.`);
}
