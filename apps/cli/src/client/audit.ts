import { pipeline } from 'node:stream/promises';
import type { AuditEntry, Verification } from '@tokenward/controller';
import { Exit, inProgress, printJson, printTable, style, tell } from '../terminal.js';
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

export async function verifyAudit(options: ClientOptions): Promise<void> {
  const { api, W } = signedIn(options);
  const verdict = await inProgress('Verifying', api.json<Verification>('POST', `${W}/audit/verify`));
  if (options.json) printJson(verdict);
  else if (verdict.ok) tell(`${style.green('✓')} ${verdict.events} events verified. Head: ${verdict.head}`);
  if (!verdict.ok) throw new Exit(1, `The audit log is broken at event ${verdict.broken_at}.`);
}

export async function exportAudit(options: ClientOptions & { format: string }): Promise<void> {
  const { api, W } = signedIn(options);
  const { body } = await api.send('GET', `${W}/audit/export?format=${options.format}`);
  if (body) await pipeline(body, process.stdout, { end: false });
}
