import { pipeline } from 'node:stream/promises';
import type { AuditEntry } from '@tokenward/api';
import { Exit, inProgress, printJson, printTable, style, tell } from '../terminal.js';
import { dataOf } from './api.js';
import { headProblem, type SavedHead, type Verdict, verifyExport } from './audit-file.js';
import { type ClientOptions, signedIn } from './login.js';

type LogOptions = ClientOptions & { installation?: boolean };

/** The installation's log has the same routes as a workspace's, so one's types serve for both. */
function logOf(options: LogOptions) {
  const { api, path } = signedIn(options);
  const WORKSPACE = '/v1/workspaces/{workspace}/audit';
  return { api, path, log: (options.installation ? '/v1/audit' : WORKSPACE) as typeof WORKSPACE };
}

export async function listAudit(options: LogOptions & { operation?: string; limit: number }): Promise<void> {
  const { api, path, log } = logOf(options);
  const query = { order: 'newest', limit: String(options.limit), operation: options.operation } as const;
  const items = (await dataOf(api.GET(log, { params: { path, query } }))).items.toReversed();
  if (options.json) return printJson({ items });
  const facts = ({ details }: AuditEntry): string =>
    Object.entries(details)
      .map(([name, value]) => `${name}=${String(value)}`)
      .join(' ');
  printTable(items.map((entry) => [String(entry.sequence), entry.at, entry.type, facts(entry)]));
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
  const { api, path, log } = logOf(options);
  const params = { path, query: { format: options.format } };
  const { response } = await api.GET(`${log}/export`, { params, parseAs: 'stream' });
  if (response.body) await pipeline(response.body, process.stdout, { end: false });
}
