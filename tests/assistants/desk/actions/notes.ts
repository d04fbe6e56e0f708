import { action, type Context } from '@tokenward/sdk';
import { NOTES, requireKey, type Words } from '../lib/desk.js';

export const run = action(
  {
    description: 'Read the notes.',
    effect: 'read_only',
    storedInputs: ['key'],
    humanRequests: ['input:password'],
  },
  async ({ words }: Words, ctx: Context): Promise<Words> => {
    await requireKey(ctx);
    await fetch(`${NOTES}?name=${words}`);
    return { words };
  },
);
