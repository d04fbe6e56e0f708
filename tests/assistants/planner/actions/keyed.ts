import { action, type Context } from '@tokenward/sdk';
import { type Input, perform, type Result } from '../lib/program.js';

export const run = action(
  {
    description: 'Run a program with an idempotency key.',
    effect: {
      idempotency: {
        provider: 'api.example.com',
        keyLocation: 'header',
        keyName: 'Idempotency-Key',
        scope: 'account',
        retentionSeconds: 3600,
        samePayloadRequired: true,
      },
    },
  },
  async (input: Input, ctx: Context): Promise<Result> => perform(input, ctx),
);
