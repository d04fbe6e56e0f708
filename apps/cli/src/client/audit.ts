import { pipeline } from 'node:stream/promises';
import type { AuditEntry, paths } from '@tokenward/api';
import { own } from '@tokenward/schemas';
import { Exit, inert, inProgress, printJson, printTable, stdout, style, tell } from '../terminal.js';
import { dataOf, W } from './api.js';
import { headProblem, type SavedHead, type Verdict, verifyExport } from './audit-file.js';
import { type ClientOptions, signedIn } from './login.js';
import { collect, list, type ListOptions } from './output.js';

export type LogOptions = ClientOptions & { installation?: boolean };

/** The installation's log has the same routes as a workspace's, so one's types serve for both. */
export function logOf(options: LogOptions) {
  const { api, path } = signedIn(options);
  const WORKSPACE = '/v1/workspaces/{workspace}/audit';
  return { api, path, log: (options.installation ? '/v1/audit' : WORKSPACE) as typeof WORKSPACE };
}

type Filters = Pick<
  NonNullable<paths['/v1/audit']['get']['parameters']['query']>,
  'operation' | 'type' | 'actor' | 'since' | 'until'
>;

export function rowOf({ sequence, at, type, details, names }: AuditEntry): string[] {
  const wordsOf = (value: unknown): string =>
    typeof value === 'string' ? (own(names, value) ?? value) : JSON.stringify(value);
  const pairs = Object.entries(details)
    .filter(([name, value]) => name !== 'actor_name' || value !== wordsOf(details.actor))
    .map(([name, value]) => `${name}=${wordsOf(value)}`);
  return [String(sequence), at, type, pairs.join(' ')];
}

export async function listAudit(
  options: LogOptions & ListOptions & Filters & { search?: string },
): Promise<void> {
  const { api, path, log } = logOf(options);
  const { operation, type, actor, since, until, search: q } = options;
  const filters = { order: 'newest', operation, type, actor, since, until, q } as const;
  const { items, next_cursor } = await collect(options, (page) =>
    api.GET(log, { params: { path, query: { ...filters, ...page } } }),
  );
  items.reverse();
  if (options.json) printJson({ items, next_cursor });
  else printTable(items.map(rowOf));
}

export function listActivity(options: ListOptions): Promise<void> {
  const { api, path } = signedIn(options);
  return list(options, (query) => api.GET(`${W}/activity`, { params: { path, query } }), {
    HOUR: ({ at }) => at,
    CALLS: ({ calls }) => calls,
    REFUSALS: ({ refusals }) => refusals,
    'MEDIAN MS': ({ latency_ms }) => latency_ms,
  });
}

export async function verifyAudit(options: LogOptions & { file?: string; head?: SavedHead }): Promise<void> {
  const { file, head } = options;
  const verdict = await inProgress(
    'Verifying',
    file === undefined ? verifyLive(options, head) : verifyExport(file, head),
  );
  if (options.json) printJson(verdict);
  if (!verdict.ok)
    throw new Exit(1, verdict.problem ?? `The audit log is broken at event ${verdict.broken_at}.`);
  if (options.json) return;
  tell(`${style.green('✓')} ${verdict.events} events verified. Head: ${verdict.head}`);
  if (head) tell(`The saved head vouches for events 1 to ${head.sequence}.`);
  else if (file) tell('Without --head, an export that was cut off or rewritten whole would pass too.');
}

async function verifyLive(options: LogOptions, head: SavedHead | undefined): Promise<Verdict> {
  const { api, path, log } = logOf(options);
  const verdict = await dataOf(api.POST(`${log}/verify`, { params: { path } }));
  if (!verdict.ok || !head) return verdict;
  const query = { limit: '1', cursor: String(head.sequence - 1) };
  const { items } = await dataOf(api.GET(log, { params: { path, query } }));
  const problem = headProblem(head, verdict.events, items[0]?.hash);
  return { ...verdict, ok: problem === undefined, problem };
}

export async function exportAudit(options: LogOptions & { format: 'jsonl' | 'csv' }): Promise<void> {
  stdout.taken = true;
  const { api, path, log } = logOf(options);
  const params = { path, query: { format: options.format } };
  const { response } = await api.GET(`${log}/export`, { params, parseAs: 'stream' });
  if (!response.body) return;
  // A file must get the very bytes, or it would not verify.
  if (!process.stdout.isTTY) return pipeline(response.body, process.stdout, { end: false });
  for await (const text of response.body.pipeThrough(new TextDecoderStream()))
    process.stdout.write(inert(text));
}
