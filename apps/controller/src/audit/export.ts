import { Readable } from 'node:stream';
import type { AuditEvent as Row, Database } from '@tokenward/database';
import { stringify } from 'csv-stringify/sync';
import type { AuditEntry } from './audit.api.js';
import { readChain } from './verify.js';

export const MEDIA_TYPES = { jsonl: 'application/jsonl', csv: 'text/csv; charset=utf-8' };

const COLUMNS = ['sequence', 'at', 'type', 'operation_id', 'details', 'id', 'hash'] as const;

export function entryView({
  id,
  sequence,
  type,
  at,
  operation_id,
  workspace_id,
  details,
  hash,
}: Row): AuditEntry {
  return {
    id,
    sequence: Number(sequence),
    type,
    at: at.toISOString(),
    operation_id,
    workspace: workspace_id,
    details: JSON.parse(details),
    hash,
  };
}

export function exportChain(db: Database, workspace: string, format: keyof typeof MEDIA_TYPES): Readable {
  async function* lines(): AsyncGenerator<string> {
    // The byte order mark tells a spreadsheet that the file is UTF-8.
    if (format === 'csv') yield stringify([[...COLUMNS]], { bom: true });
    for await (const row of readChain(db, workspace)) {
      const entry = entryView(row);
      yield format === 'csv'
        ? stringify([COLUMNS.map((column) => entry[column])], { escape_formulas: true })
        : `${JSON.stringify(entry)}\n`;
    }
  }
  return Readable.from(lines(), { objectMode: false });
}
