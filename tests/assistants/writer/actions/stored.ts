import { action, type Context } from '@tokenward/sdk';
import { type Calls, make, type Replies, WORDING } from '../lib/calls.js';

export const run = action(
  {
    description: 'Call with Stored Inputs.',
    storedInputs: ['api-key', 'app-secret'],
    humanRequests: ['input:password'],
  },
  async ({ calls }: Calls, ctx: Context): Promise<Replies> => {
    const asking = { kind: 'password', ...WORDING, label: WORDING.title } as const;
    await ctx.requestStoredInputs(
      { ...asking, storedInput: 'api-key' },
      { ...asking, storedInput: 'app-secret' },
    );
    const made = await make(ctx, calls);
    if (made.replies.includes('401')) ctx.rejectStoredInput('api-key');
    return made;
  },
);
