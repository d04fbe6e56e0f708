import { action, type Context } from '@tokenward/sdk';
import { type Calls, make, type Replies } from '../lib/calls.js';

export const run = action(
  { description: 'Call with no Integration.' },
  async ({ calls }: Calls, ctx: Context): Promise<Replies> => make(ctx, calls),
);
