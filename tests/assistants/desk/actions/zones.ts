import { action } from '@tokenward/sdk';
import { ZONES, type Words } from '../lib/desk.js';

export const run = action(
  { description: 'Read the zones.', effect: 'read_only', integrations: ['cloudflare'] },
  async ({ words }: Words): Promise<Words> => {
    await fetch(`${ZONES}?name=${words}`);
    return { words };
  },
);
