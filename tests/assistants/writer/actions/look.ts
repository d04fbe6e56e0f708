import { action, type Context, type VerificationOutcome } from '@tokenward/sdk';
import type { Replies } from '../lib/calls.js';

interface Finding {
  outcome: VerificationOutcome;
  found?: Replies;
}

export const run = action(
  { description: 'Ask the provider what became of a write.', effect: 'read_only' },
  async ({ operation }: { operation: string }, ctx: Context): Promise<Finding> =>
    (await ctx.fetch('GET', `https://api.example.com/look/${operation}`)).json<Finding>(),
);
