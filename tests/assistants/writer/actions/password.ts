import { action, type Context } from '@tokenward/sdk';
import { type Calls, make, type Replies, WORDING } from '../lib/calls.js';

export const run = action(
  { description: 'Call after a password.', integrations: ['cloudflare'], humanRequests: ['auth:password'] },
  async ({ calls }: Calls, ctx: Context): Promise<Replies> => {
    await ctx.requestAuth('password', WORDING);
    return make(ctx, calls);
  },
);
