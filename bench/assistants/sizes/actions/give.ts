import { action } from '@tokenward/sdk';
import type { DnsRecord } from '../lib/record.js';

export const run = action(
  { description: 'Make up records.', effect: 'read_only' },
  async ({ count }: { count: number }): Promise<{ records: DnsRecord[] }> => ({
    records: Array.from({ length: count }, (_, n) => ({
      name: `n${n}.example.com`,
      content: '192.0.2.1',
      ttl: 300,
    })),
  }),
);
