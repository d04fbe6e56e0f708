import { Readable, type Writable } from 'node:stream';
import { StreamableFile } from '@nestjs/common';
import { stringify } from 'csv-stringify/sync';
import type { AuditEntry, ExportQuery } from './audit.schema.js';

const MEDIA_TYPES = { jsonl: 'application/jsonl', csv: 'text/csv; charset=utf-8' };
const COLUMNS = ['sequence', 'at', 'type', 'operation_id', 'details', 'id', 'hash', 'names'] as const;

export function download(
  name: string,
  entries: AsyncIterable<AuditEntry>,
  { format = 'jsonl' }: ExportQuery,
) {
  async function* lines(): AsyncGenerator<string> {
    // The byte order mark tells a spreadsheet that the file is UTF-8.
    if (format === 'csv') yield stringify([[...COLUMNS]], { bom: true });
    for await (const entry of entries) {
      yield format === 'csv'
        ? stringify([COLUMNS.map((column) => entry[column])], { escape_formulas: true })
        : // This file can be verified, so it holds nothing that its hashes do not cover.
          `${JSON.stringify({ ...entry, names: undefined })}\n`;
    }
  }
  const headers = {
    type: MEDIA_TYPES[format],
    disposition: `attachment; filename="audit-${name}.${format}"`,
  };
  const file = new StreamableFile(Readable.from(lines(), { objectMode: false }), headers);
  // A file that is cut short must not look whole.
  return file.setErrorHandler((_error, response) => (response as unknown as Writable).destroy());
}
