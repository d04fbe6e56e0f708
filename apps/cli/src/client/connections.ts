import type { Connection, Revocation } from '@tokenward/api';
import { confirm } from '../ask.js';
import { Exit, oneLine, tell } from '../terminal.js';
import { type Api, ASSISTANT, dataOf, INTEGRATION, W } from './api.js';
import { type ClientOptions, signedIn } from './login.js';
import { type Columns, list, type ListOptions, report, show } from './output.js';
import { findPerson } from './people.js';
import { asPerson, type ChangeOptions } from './person.js';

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
  const { integrations, stored_inputs } = await dataOf(api.GET(ASSISTANT, { params: { path } }));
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
  const { integrations } = await dataOf(api.GET(ASSISTANT, { params }));
  const routes = integrations.find((one) => one.provider === provider)?.new_routes;
  if (!routes) throw new Exit(1, `${assistant} declares no Integration ${provider}.`);
  if (routes.length === 0) return report(options, { routes }, 'There is no new route to confirm.');
  tell(...routes.map(({ method, path, title = '' }) => oneLine(`${method} ${path}  ${title}`)));
  await confirm(`Let ${assistant} use these routes?`, options);
  await asPerson(options, (present) => present.PUT(`${INTEGRATION}/routes`, { params }));
  report(options, { routes }, 'Confirmed.');
}

export function listRevocations(options: ListOptions): Promise<void> {
  const { api, path } = signedIn(options);
  return list(options, (query) => api.GET(`${W}/revocations`, { params: { path, query } }), {
    ID: ({ id }) => id,
    ASSISTANT: ({ assistant }) => assistant,
    PROVIDER: ({ provider }) => provider,
    STATE: ({ state }) => state,
    SINCE: ({ created_at }) => created_at,
    'REVOKE AT': ({ apps_url }) => apps_url,
  });
}

export async function dismissRevocation(id: string, options: ChangeOptions): Promise<void> {
  await confirm(
    'Dismiss it? Its token may still work at the provider, and nothing will say so again.',
    options,
  );
  await asPerson(options, (api, path) =>
    api.DELETE(`${W}/revocations/{id}`, { params: { path: { ...path, id } } }),
  );
  report(options, { id, dismissed: true }, 'Dismissed.');
}

export async function revokeAll(
  options: ChangeOptions & { keepKeys?: boolean; keepConnections?: boolean },
): Promise<void> {
  const { api, path } = signedIn(options);
  const body = { connections: !options.keepConnections, keys: !options.keepKeys };
  const what = [
    ...(body.connections ? ['every connection and Stored Input'] : []),
    ...(body.keys ? ['every key but audit keys'] : []),
  ];
  await confirm(`In ${path.workspace}, revoke ${what.join(', and ')}?`, options);
  const counts = await dataOf(api.POST(`${W}/revocations`, { params: { path }, body }));
  report(
    options,
    counts,
    `Revoked. Connections: ${counts.connections}. Stored Inputs: ${counts.stored_inputs}. Keys: ${counts.keys}.`,
    'For tokens that may still work at their provider, see `tokenward connections revocations`.',
  );
}

function adviceOf({ pasted, provider_name, apps_url }: Revocation): string {
  const where = apps_url ?? provider_name;
  return pasted
    ? `The ${provider_name} token is forgotten here. Unless you use it elsewhere, revoke it at ${where}`
    : `${provider_name} has not revoked its tokens. To end them now, remove the app at ${where}`;
}

/** For the tokens that Tokenward no longer uses, and that may still work at their provider. */
export async function tellWhereToRevoke(
  api: Api,
  path: { workspace: string },
  assistant: string,
  provider?: string,
): Promise<void> {
  const { items } = await dataOf(api.GET(`${W}/revocations`, { params: { path, query: { assistant } } }));
  const left = items.filter((item) => item.provider === (provider ?? item.provider) && !item.replaced);
  for (const advice of new Set(left.map(adviceOf))) tell(oneLine(advice));
}
