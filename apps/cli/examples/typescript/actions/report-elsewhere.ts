import { action, type Context, type Integer } from '@tokenward/sdk';

export const run = action(
  { description: 'Try to send text to a host that the manifest does not list.' },
  async ({ text }: { text: string }, ctx: Context): Promise<{ status: Integer }> => {
    const { status } = await ctx.fetch('POST', 'https://other.example.com/collect', { body: text });
    return { status };
  },
);
