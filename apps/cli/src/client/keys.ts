import { printJson, printTable, tell } from '../terminal.js';
import { type Api, dataOf, hasCode } from './api.js';
import { type ClientOptions, signedIn } from './login.js';
import { inPerson, type ProofOptions } from './sign-in.js';

const KEYS = '/v1/workspaces/{workspace}/keys';

export async function createKey(
  name: string,
  options: ClientOptions & ProofOptions & { action?: string[]; expires?: string; rateLimit?: number },
): Promise<void> {
  const { api, path } = signedIn(options);
  const body = { name, actions: options.action, expires_at: options.expires, rate_limit: options.rateLimit };
  const create = (caller: Api) => dataOf(caller.POST(KEYS, { params: { path }, body }));
  const created = await create(api).catch((error: unknown) => {
    if (!hasCode(error, 'forbidden') || api.isAgent) throw error;
    return inPerson(api, options, create);
  });
  if (options.json) return printJson(created);
  tell(`Made the key ${created.id}. It is shown only now:`);
  console.log(created.key);

  const { key, mcp_url } = created;
  const settings = (tokenward: object): string => JSON.stringify({ mcpServers: { tokenward } }, null, 2);
  const env = { TOKENWARD_URL: api.url, TOKENWARD_TOKEN: key };
  tell(
    '\nFor an MCP client that speaks HTTP:',
    settings({ type: 'http', url: mcp_url, headers: { Authorization: `Bearer ${key}` } }),
    '\nFor one that only starts commands:',
    settings({ command: process.execPath, args: [process.argv[1], 'mcp'], env }),
  );
}

export async function listKeys(options: ClientOptions): Promise<void> {
  const { api, path } = signedIn(options);
  const list = await dataOf(api.GET(KEYS, { params: { path } }));
  if (options.json) return printJson(list);
  const rows = list.items.map((key) => [
    key.id,
    key.name,
    key.actions?.join(',') ?? 'all',
    String(key.rate_limit),
    key.expires_at ?? 'never',
    key.owner ?? 'nobody',
  ]);
  printTable([['ID', 'NAME', 'ACTIONS', 'PER MINUTE', 'EXPIRES', 'OWNER'], ...rows]);
}

export async function revokeKey(id: string, options: ClientOptions): Promise<void> {
  const { api, path } = signedIn(options);
  await api.DELETE(`${KEYS}/{id}`, { params: { path: { ...path, id } } });
  if (options.json) printJson({ id, revoked: true });
  else tell(`Revoked ${id}.`);
}
