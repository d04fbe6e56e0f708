import { action, type Context } from '@tokenward/sdk';
import { type Calls, make, type Replies } from '../lib/calls.js';

export const run = action(
  {
    description: 'Call with an idempotency key.',
    effect: {
      idempotency: {
        provider: 'api.example.com',
        keyLocation: 'header',
        keyName: 'Idempotency-Key',
        scope: 'account',
        retentionSeconds: 60,
        samePayloadRequired: true,
      },
    },
  },
  async ({ calls }: Calls, ctx: Context): Promise<Replies> => {
    return make(ctx, calls);
  },
);
