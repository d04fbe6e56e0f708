import { suggest, TIDY } from '@tokenward/schemas';
import { confirm, hasPerson } from '../ask.js';
import { inert, printJson, style, tell } from '../terminal.js';
import { type Api, dataOf, namingValue } from './api.js';
import { type ClientOptions, signedIn } from './login.js';
import { list, type ListOptions, report } from './output.js';
import { asPerson, type ChangeOptions } from './person.js';

const KEYS = '/v1/workspaces/{workspace}/keys';

export async function createKey(
  name: string,
  options: ChangeOptions & {
    action?: string[];
    expires?: string;
    rateLimit?: number;
    service?: boolean;
    audit?: boolean;
  },
): Promise<void> {
  const { api, path } = signedIn(options);
  const reached = options.action && (await checkReach(api, path, options.action));
  const { action: actions, expires: expires_at, rateLimit: rate_limit, service, audit } = options;
  const body = { name, actions, expires_at, rate_limit, service, audit };
  const created = await asPerson(options, (present) =>
    dataOf(present.POST(KEYS, { params: { path }, body })),
  ).catch(namingValue('actions', actions));
  if (options.json) return printJson(created);
  const reach = reached ? reached.join(', ') || 'no Action yet' : 'every Action, also those installed later';
  tell(
    `Made the key ${created.id}, which may ${audit ? 'read the audit log' : `call ${reach}`}.`,
    'It is shown only now:',
  );
  console.log(created.key);
  if (audit) return;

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

/** The installed Actions that the patterns reach. One that reaches none may be a slip, or meant for a later install. */
async function checkReach(api: Api, path: { workspace: string }, patterns: string[]): Promise<string[]> {
  const { items } = await dataOf(api.GET('/v1/workspaces/{workspace}/actions', { params: { path } }));
  const reachOf = (pattern: string): string[] =>
    items
      .filter(({ assistant, id }) =>
        [`${assistant}/*`, `${assistant}/${id}`].includes(TIDY.lowercase(pattern)),
      )
      .map(({ assistant, id }) => `${assistant}/${id}`);
  const unmatched = patterns.filter((pattern) => reachOf(pattern).length === 0);
  const known = [...new Set(items.flatMap(({ assistant, id }) => [`${assistant}/*`, `${assistant}/${id}`]))];
  for (const pattern of unmatched) {
    const mend = suggest(pattern, known, 'check its spelling, or install its Assistant.');
    tell(style.yellow(inert(`${pattern} matches no installed Action; ${mend}`)));
  }
  if (unmatched.length > 0 && hasPerson()) await confirm('Make the key anyway?', {});
  return [...new Set(patterns.flatMap(reachOf))];
}

export function listKeys(options: ListOptions & { search?: string }): Promise<void> {
  const { api, path } = signedIn(options);
  return list(options, (page) => api.GET(KEYS, { params: { path, query: { ...page, q: options.search } } }), {
    ID: (key) => key.id,
    NAME: (key) => key.name,
    ACTIONS: (key) => (key.audit ? 'audit log' : (key.actions ?? 'all')),
    'PER MINUTE': (key) => key.rate_limit,
    EXPIRES: ({ expires_at }) =>
      expires_at && new Date(expires_at) <= new Date() ? 'expired' : (expires_at ?? 'never'),
    OWNER: (key) => (key.service ? 'the workspace' : (key.owner ?? 'nobody')),
    MADE: (key) => key.created_at,
    'LAST USED': (key) => key.last_used_at ?? 'never',
    PAUSED: (key) => key.paused,
    CLIENT: ({ client }) => client && `${client.name} (${client.redirect_host})`,
  });
}

export async function revokeKey(id: string, options: ChangeOptions): Promise<void> {
  const { api, path } = signedIn(options);
  await confirm(`Revoke the key ${id}? Its unfinished operations are cancelled.`, options);
  await api.DELETE(`${KEYS}/{id}`, { params: { path: { ...path, id } } });
  report(options, { id, revoked: true }, `Revoked ${id}.`);
}

export async function pauseKey(id: string, options: ClientOptions): Promise<void> {
  const { api, path } = signedIn(options);
  await api.PUT(`${KEYS}/{id}/pause`, { params: { path: { ...path, id } } });
  report(options, { id, paused: true }, `Paused ${id}.`);
}

export async function resumeKey(id: string, options: ChangeOptions): Promise<void> {
  await asPerson(options, (api, path) =>
    api.DELETE(`${KEYS}/{id}/pause`, { params: { path: { ...path, id } } }),
  );
  report(options, { id, paused: false }, `Resumed ${id}.`);
}
