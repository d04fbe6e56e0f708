import { action, type Context } from '@tokenward/sdk';
import { type Calls, make, type Replies } from '../lib/calls.js';

export const run = action(
  { description: 'Read zones.', effect: 'read_only', integrations: ['cloudflare'] },
  async ({ calls }: Calls, ctx: Context): Promise<Replies> => make(ctx, calls),
);
