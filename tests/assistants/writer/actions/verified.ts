import { action, type Context, fromOperationId } from '@tokenward/sdk';
import { type Calls, make, type Replies } from '../lib/calls.js';

export const run = action(
  {
    description: 'Call with a verifier.',
    effect: {
      verifier: {
        action: 'look',
        inputs: { operation: fromOperationId() },
        outcome: '/outcome',
        result: '/found',
      },
    },
  },
  async ({ calls }: Calls, ctx: Context): Promise<Replies> => {
    return make(ctx, calls);
  },
);
