import { action, type Context } from '@tokenward/sdk';
import { type Calls, make, type Replies, WORDING } from '../lib/calls.js';

export const run = action(
  { description: 'Call after a passkey.', integrations: ['cloudflare'], humanRequests: ['auth:passkey'] },
  async ({ calls }: Calls, ctx: Context): Promise<Replies> => {
    await ctx.requestAuth('passkey', WORDING);
    return make(ctx, calls);
  },
);
