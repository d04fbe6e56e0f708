import { action, type Context } from '@tokenward/sdk';
import { type Calls, make, type Replies } from '../lib/calls.js';

export const run = action(
  { integrations: ['cloudflare'], effect: 'read_only', description: 'Read with the Integration.' },
  async ({ calls }: Calls, ctx: Context): Promise<Replies> => make(ctx, calls),
);
