import { action, type Context } from '@tokenward/sdk';
import { NOTES, post, requireKey, ZONES, type Words } from '../lib/desk.js';

export const run = action(
  {
    description: 'Read the zones, and add a note.',
    integrations: ['cloudflare'],
    storedInputs: ['key'],
    humanRequests: ['input:password'],
  },
  async ({ words }: Words, ctx: Context): Promise<Words> => {
    await requireKey(ctx);
    await fetch(`${ZONES}?name=${words}`);
    await post(NOTES, { words });
    return { words };
  },
);
