import { action } from '@tokenward/sdk';
import { post, ZONES, type Words } from '../lib/desk.js';

export const run = action(
  { description: 'Add a record.', integrations: ['cloudflare'] },
  async ({ words, zone }: Words & { zone: string }): Promise<Words> => {
    console.log(words);
    await post(`${ZONES}/${zone}/dns_records`, { type: 'TXT', name: `${words}.example.com`, content: words });
    return { words };
  },
);
