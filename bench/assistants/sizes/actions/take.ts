import { action } from '@tokenward/sdk';
import type { DnsRecord } from '../lib/record.js';

export const run = action(
  { description: 'Count the records.', effect: 'read_only' },
  async ({ records }: { records: DnsRecord[] }): Promise<{ count: number }> => ({ count: records.length }),
);
