import { action, type Context } from '@tokenward/sdk';
import { NOTES, post, requireKey, type Words } from '../lib/desk.js';

export const run = action(
  { description: 'Add a note.', storedInputs: ['key'], humanRequests: ['input:password'] },
  async ({ words }: Words, ctx: Context): Promise<Words> => {
    await requireKey(ctx);
    await post(NOTES, { words });
    return { words };
  },
);
