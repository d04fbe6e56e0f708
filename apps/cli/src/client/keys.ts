import type { CreatedKey, Key } from '@tokenward/controller';
import { printJson, printTable, tell } from '../terminal.js';
import { type ClientOptions, signedIn } from './login.js';

export async function createKey(
  name: string,
  options: ClientOptions & { action?: string[]; expires?: string; rateLimit?: number },
): Promise<void> {
  const { api, W } = signedIn(options);
  const terms = { name, actions: options.action, expires_at: options.expires, rate_limit: options.rateLimit };
  const created = await api.json<CreatedKey>('POST', `${W}/keys`, terms);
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
  const { api, W } = signedIn(options);
  const list = await api.json<{ items: Key[] }>('GET', `${W}/keys`);
  if (options.json) return printJson(list);
  const rows = list.items.map((key) => [
    key.id,
    key.name,
    key.actions?.join(',') ?? 'all',
    String(key.rate_limit),
    key.expires_at ?? 'never',
  ]);
  printTable([['ID', 'NAME', 'ACTIONS', 'PER MINUTE', 'EXPIRES'], ...rows]);
}

export async function revokeKey(id: string, options: ClientOptions): Promise<void> {
  const { api, W } = signedIn(options);
  await api.send('DELETE', `${W}/keys/${encodeURIComponent(id)}`);
  if (options.json) printJson({ id, revoked: true });
  else tell(`Revoked ${id}.`);
}
