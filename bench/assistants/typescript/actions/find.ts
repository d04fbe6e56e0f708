import { action, type Context } from '@tokenward/sdk';

interface Zone {
  id: string;
  status: string;
}

export const run = action(
  { integrations: ['cloudflare'], effect: 'read_only', description: 'Find the zone of a domain.' },
  async ({ domain }: { domain: string }, ctx: Context): Promise<Zone> => {
    const reply = await ctx.fetch(
      'GET',
      `https://api.cloudflare.com/client/v4/zones?name=${encodeURIComponent(domain)}`,
    );
    const [{ id, status }] = reply.json<{ result: [Zone] }>().result;
    return { id, status };
  },
);
