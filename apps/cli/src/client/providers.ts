import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Provider } from '@tokenward/api';
import { isTable, parseJsonFile } from '@tokenward/schemas';
import { confirm } from '../ask.js';
import { Exit } from '../terminal.js';
import { dataOf, readProvider } from './api.js';
import { type ClientOptions, signedIn } from './login.js';
import { list, type ListOptions, report, show } from './output.js';
import { asPerson, type ChangeOptions, readSecret } from './person.js';

const PROVIDER = '/v1/providers/{provider}';

type Options = ChangeOptions & { disconnect?: boolean };

const paramsOf = (provider: string, { disconnect }: Options) =>
  ({ path: { provider }, query: { disconnect: disconnect ? 'true' : 'false' } }) as const;

const writeScopesOf = ({ scopes }: Provider): string[] =>
  scopes.flatMap(({ id, writes, enabled }) => (writes && enabled ? id : []));

export function listProviders(options: ListOptions): Promise<void> {
  const { api } = signedIn(options);
  return list(options, (query) => api.GET('/v1/providers', { params: { query } }), {
    ID: ({ id }) => id,
    NAME: ({ name }) => name,
    'OAUTH CLIENT': ({ client }) => client?.client_id,
    'TAKES A TOKEN': ({ token }) => token !== null,
    'WRITE SCOPES': (provider) => writeScopesOf(provider),
  });
}

async function findProvider(id: string, options: ClientOptions): Promise<Provider> {
  const found = await readProvider(signedIn(options).api, id);
  if (!found) throw new Exit(1, `There is no provider ${id}. See \`tokenward providers list\`.`);
  return found;
}

export async function showProvider(id: string, options: ClientOptions): Promise<void> {
  const provider = await findProvider(id, options);
  show(options, provider, {
    Name: provider.name,
    Hosts: provider.api_hosts,
    'Redirect URI': provider.oauth ? provider.redirect_uri : undefined,
    'OAuth client': provider.client?.client_id,
    'OAuth connections': provider.client?.connections,
    'Make a token at': provider.token?.url,
    Scopes: provider.scopes.map(
      ({ id, writes, enabled, description }) =>
        `${id}${writes ? ` (writes, ${enabled ? 'on' : 'off'})` : ''}: ${description}`,
    ),
  });
}

export async function putProvider(file: string, options: Options & { id?: string }): Promise<void> {
  const read = parseJsonFile(await readFile(file));
  if ('problem' in read) throw new Exit(1, `${file}:${read.line ?? 1}: ${read.problem}`);
  const body = read.value;
  if (!isTable(body)) throw new Exit(1, `${file} must hold one JSON object.`);
  const params = paramsOf(options.id ?? basename(file, '.json'), options);
  const saved = await asPerson(options, (api) => dataOf(api.PUT(PROVIDER, { params, body })));
  report(options, saved, `Saved the provider ${saved.id}. Its tokens go to ${saved.api_hosts.join(', ')}.`);
}

export async function removeProvider(id: string, options: Options): Promise<void> {
  await confirm(`Remove the provider ${id}?`, options);
  await asPerson(options, (api) => api.DELETE(PROVIDER, { params: paramsOf(id, options) }));
  report(options, { id, removed: true }, `Removed the provider ${id}.`);
}

export async function setClient(
  provider: string,
  client_id: string,
  options: ChangeOptions & { secret: boolean },
): Promise<void> {
  const found = await findProvider(provider, options);
  const { secret, proof } = options.secret
    ? await readSecret('The client secret', options)
    : { secret: undefined, proof: options };
  // The route switches off every write scope that it is not given.
  const body = { client_id, client_secret: secret, enabled_scopes: writeScopesOf(found) };
  const saved = await asPerson(proof, (api) =>
    dataOf(api.PUT(`${PROVIDER}/client`, { params: { path: { provider } }, body })),
  );
  report(options, saved, `Saved the OAuth client. Its redirect URI must be ${saved.redirect_uri}`);
}

export async function removeClient(provider: string, options: ChangeOptions): Promise<void> {
  await confirm(`Remove the OAuth client of ${provider}? Its connections end, in every workspace.`, options);
  await asPerson(options, (api) => api.DELETE(`${PROVIDER}/client`, { params: { path: { provider } } }));
  report(options, { id: provider, client: null }, `Removed the OAuth client of ${provider}.`);
}

const switchScopes = (on: boolean) => async (provider: string, scopes: string[], options: ChangeOptions) => {
  const found = await findProvider(provider, options);
  const stranger = scopes.find((scope) => !found.scopes.some(({ id, writes }) => writes && id === scope));
  if (stranger !== undefined)
    throw new Exit(1, `${stranger} is not a write scope. See \`tokenward providers show ${provider}\`.`);
  const others = writeScopesOf(found).filter((scope) => !scopes.includes(scope));
  const body = { enabled_scopes: on ? [...others, ...scopes] : others };
  const saved = await asPerson(options, (api) =>
    dataOf(api.PUT(`${PROVIDER}/scopes`, { params: { path: { provider } }, body })),
  );
  report(options, saved, `Write scopes that are on: ${writeScopesOf(saved).join(', ') || 'none'}.`);
};
export const [enableScopes, disableScopes] = [switchScopes(true), switchScopes(false)];
