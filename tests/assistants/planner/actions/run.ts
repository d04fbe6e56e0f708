import { action, type Context } from '@tokenward/sdk';
import { type Input, perform, type Result } from '../lib/program.js';

export const run = action(
  { description: 'Run a program.', humanRequests: ['input:choice'] },
  async (input: Input, ctx: Context): Promise<Result> => perform(input, ctx),
);
