import type { Connection } from '@tokenward/api';
import { confirm } from '../ask.js';
import { Exit, oneLine, tell } from '../terminal.js';
import { ASSISTANT, dataOf, INTEGRATION, readAssistant, W } from './api.js';
import { type ClientOptions, signedIn } from './login.js';
import { type Columns, list, type ListOptions, report, show } from './output.js';
import { findPerson } from './people.js';
import { asPerson, type ChangeOptions } from './person.js';
import { tellWhereToRevoke } from './revocations.js';

const COLUMNS: Columns<Connection> = {
  ASSISTANT: ({ assistant }) => assistant,
  NAME: ({ name }) => name,
  KIND: ({ kind }) => kind,
  MODE: ({ mode }) => mode,
  ACCOUNT: ({ account }) => account,
  BY: ({ connected_by }) => connected_by,
  SINCE: ({ connected_at }) => connected_at,
  BROKEN: ({ broken }) => broken,
};

export async function listConnections(
  options: ListOptions & { assistant?: string; person?: string; mode?: Connection['mode']; search?: string },
): Promise<void> {
  const { api, path } = signedIn(options);
  const { assistant, mode, search: q } = options;
  const person = options.person === undefined ? undefined : (await findPerson(options.person, options)).id;
  const filters = { assistant, person, mode, q };
  return list(
    options,
    (page) => api.GET(`${W}/connections`, { params: { path, query: { ...filters, ...page } } }),
    COLUMNS,
  );
}

export async function disconnect(assistant: string, name: string, options: ChangeOptions): Promise<void> {
  const { api, path: workspace } = signedIn(options);
  const path = { ...workspace, assistant };
  const { integrations, stored_inputs } = await readAssistant(api, workspace, assistant);
  const isConnected = integrations.some(
    ({ provider, state }) => provider === name && state !== 'not_connected',
  );
  if (!isConnected && !stored_inputs.some(({ id, held }) => id === name && held))
    throw new Exit(1, `${assistant} is not connected to ${name}.`);
  await confirm(`Disconnect ${assistant} from ${name}?`, options);
  if (!isConnected) {
    await api.DELETE(`${ASSISTANT}/stored-inputs/{name}`, { params: { path: { ...path, name } } });
    return report(
      options,
      { revoked_at_provider: false },
      `Forgot ${name}. It works at its provider until you revoke it there.`,
    );
  }
  const ended = await dataOf(api.DELETE(INTEGRATION, { params: { path: { ...path, provider: name } } }));
  report(
    options,
    ended,
    `Disconnected ${name}.${ended.revoked_at_provider ? ' Its tokens are revoked.' : ''}`,
  );
  await tellWhereToRevoke(api, workspace, assistant, name);
}

export async function checkConnection(
  assistant: string,
  provider: string,
  options: ClientOptions,
): Promise<void> {
  const { api, path } = signedIn(options);
  const checked = await dataOf(
    api.POST(`${INTEGRATION}/check`, { params: { path: { ...path, assistant, provider } } }),
  );
  show(options, checked, { Result: checked.result, Account: checked.account, Detail: checked.detail });
  if (checked.result === 'refused' || checked.result === 'no_answer') throw new Exit(1);
}

export async function confirmRoutes(
  assistant: string,
  provider: string,
  options: ChangeOptions,
): Promise<void> {
  const { api, path } = signedIn(options);
  const params = { path: { ...path, assistant, provider } };
  const { integrations } = await readAssistant(api, path, assistant);
  const routes = integrations.find((one) => one.provider === provider)?.new_routes;
  if (!routes) throw new Exit(1, `${assistant} declares no Integration ${provider}.`);
  if (routes.length === 0) return report(options, { routes }, 'There is no new route to confirm.');
  tell(...routes.map(({ method, path, title = '' }) => oneLine(`${method} ${path}  ${title}`)));
  await confirm(`Let ${assistant} use these routes?`, options);
  await asPerson(options, (present) => present.PUT(`${INTEGRATION}/routes`, { params }));
  report(options, { routes }, 'Confirmed.');
}
