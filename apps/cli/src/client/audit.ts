import { pipeline } from 'node:stream/promises';
import type { AuditEntry, Verification } from '@tokenward/controller';
import { Exit, inProgress, printJson, printTable, style, tell } from '../terminal.js';
import { headProblem, type SavedHead, type Verdict, verifyExport } from './audit-file.js';
import { type ClientOptions, signedIn } from './login.js';

export async function listAudit(
  options: ClientOptions & { operation?: string; limit: number },
): Promise<void> {
  const { api, W } = signedIn(options);
  const query = new URLSearchParams({
    order: 'newest',
    limit: String(options.limit),
    ...(options.operation && { operation: options.operation }),
  });
  const items = (
    await api.json<{ items: AuditEntry[] }>('GET', `${W}/audit?${query.toString()}`)
  ).items.toReversed();
  if (options.json) return printJson({ items });
  const facts = ({ details }: AuditEntry): string =>
    Object.entries(details)
      .map(([name, value]) => `${name}=${String(value)}`)
      .join(' ');
  printTable(items.map((entry) => [String(entry.sequence), entry.at, entry.type, facts(entry)]));
}

export async function verifyAudit(
  options: ClientOptions & { file?: string; head?: SavedHead },
): Promise<void> {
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

async function verifyLive(options: ClientOptions, head: SavedHead | undefined): Promise<Verdict> {
  const { api, W } = signedIn(options);
  const verdict = await api.json<Verification>('POST', `${W}/audit/verify`);
  if (!verdict.ok || !head) return verdict;
  const { items } = await api.json<{ items: AuditEntry[] }>(
    'GET',
    `${W}/audit?limit=1&cursor=${head.sequence - 1}`,
  );
  const problem = headProblem(head, verdict.events, items[0]?.hash);
  return { ...verdict, ok: problem === undefined, problem };
}

export async function exportAudit(options: ClientOptions & { format: string }): Promise<void> {
  const { api, W } = signedIn(options);
  const { body } = await api.send('GET', `${W}/audit/export?format=${options.format}`);
  if (body) await pipeline(body, process.stdout, { end: false });
}
