import { action, type Context } from '@tokenward/sdk';
import { type Calls, make, type Replies, WORDING } from '../lib/calls.js';

export const run = action(
  { description: 'Call after an approval.', integrations: ['cloudflare'], humanRequests: ['approval'] },
  async ({ calls }: Calls, ctx: Context): Promise<Replies> => {
    await ctx.requestApproval(WORDING);
    return make(ctx, calls);
  },
);
