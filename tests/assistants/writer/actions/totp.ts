import { action, type Context } from '@tokenward/sdk';
import { type Calls, make, type Replies, WORDING } from '../lib/calls.js';

export const run = action(
  { description: 'Call after a totp.', integrations: ['cloudflare'], humanRequests: ['auth:totp'] },
  async ({ calls }: Calls, ctx: Context): Promise<Replies> => {
    await ctx.requestAuth('totp', WORDING);
    return make(ctx, calls);
  },
);
