import type { Connection, Revocation } from '@tokenward/api';
import { confirm } from '../ask.js';
import { oneLine, tell } from '../terminal.js';
import { type Api, dataOf, W } from './api.js';
import { signedIn } from './login.js';
import { list, type ListOptions, report, section } from './output.js';
import { asPerson, type ChangeOptions } from './person.js';

export const connectionLine = ({ assistant, name, account, connected_by }: Connection): string =>
  `${assistant} ${name}${account ? `, as ${account}` : ''}${connected_by ? `, by ${connected_by}` : ''}`;

export const forgottenLines = (forgotten: Connection[]): string[] =>
  section(
    'These were only forgotten, and work until someone revokes them at their provider. Save this list:',
    forgotten.map(connectionLine),
  );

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
  const ended = await dataOf(api.POST(`${W}/revocations`, { params: { path }, body }));
  report(
    options,
    ended,
    `Ended. Connections: ${ended.connections}. Stored Inputs: ${ended.stored_inputs}. Keys: ${ended.keys}.`,
    ...forgottenLines(ended.forgotten),
    'For OAuth tokens that a provider has not revoked yet, see `tokenward connections revocations`.',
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
