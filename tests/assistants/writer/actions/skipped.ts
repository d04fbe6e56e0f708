import { action, type Context } from '@tokenward/sdk';
import { type Calls, make, type Replies } from '../lib/calls.js';

export const run = action(
  {
    description: 'Declare a password and never ask.',
    integrations: ['cloudflare'],
    humanRequests: ['auth:password'],
  },
  async ({ calls }: Calls, ctx: Context): Promise<Replies> => {
    return make(ctx, calls);
  },
);
