import { confirm } from '../ask.js';
import { printJson } from '../terminal.js';
import { dataOf, W } from './api.js';
import { type ClientOptions, signedIn } from './login.js';
import { printItems, report } from './output.js';
import { asPerson, type ChangeOptions } from './person.js';

export async function listWorkspaces(options: ClientOptions): Promise<void> {
  const { workspaces: items } = await dataOf(signedIn(options).api.GET('/v1/me'));
  if (options.json) return printJson({ items, next_cursor: null });
  printItems(items, {
    ID: ({ id }) => id,
    NAME: ({ name }) => name,
    ROLE: ({ role }) => role,
    PAUSED: ({ paused }) => paused,
  });
}

export async function createWorkspace(id: string, options: ChangeOptions & { name?: string }): Promise<void> {
  const made = await asPerson(options, (api) =>
    dataOf(api.POST('/v1/workspaces', { body: { id, name: options.name } })),
  );
  report(options, made, `Made ${made.id}. Use it with --workspace ${made.id}.`);
}

export async function renameWorkspace(id: string, name: string, options: ChangeOptions): Promise<void> {
  await asPerson(options, (api) => api.PUT(W, { params: { path: { workspace: id } }, body: { name } }));
  report(options, { id, name }, `${id} is named ${name}.`);
}

export async function deleteWorkspace(id: string, options: ChangeOptions): Promise<void> {
  await confirm(
    `Delete ${id}, with all its Assistants, connections, keys and operations? Its id can never be used again.`,
    options,
  );
  await asPerson(options, (api) =>
    api.DELETE(W, { params: { path: { workspace: id }, query: { confirm: id } } }),
  );
  report(options, { id, deleted: true }, `Deleted ${id}.`);
}

export async function pauseWorkspace(id: string | undefined, options: ClientOptions): Promise<void> {
  const { api, path } = signedIn({ workspace: id ?? options.workspace });
  await api.PUT(`${W}/pause`, { params: { path } });
  report(options, { id: path.workspace, paused: true }, `Paused ${path.workspace}.`);
}

export function resumeWorkspace(id: string | undefined, options: ChangeOptions): Promise<void> {
  return asPerson({ ...options, workspace: id ?? options.workspace }, async (api, path) => {
    await api.DELETE(`${W}/pause`, { params: { path } });
    report(options, { id: path.workspace, paused: false }, `Resumed ${path.workspace}.`);
  });
}
