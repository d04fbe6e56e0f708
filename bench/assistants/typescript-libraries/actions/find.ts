import { Octokit } from '@octokit/core';
import { action } from '@tokenward/sdk';
import { z } from 'zod';

const Zone = z.object({ id: z.string(), status: z.string() });
const Reply = z.object({ result: z.tuple([Zone]) });

export const run = action(
  { integrations: ['cloudflare'], effect: 'read_only', description: 'Find the zone of a domain.' },
  async ({ domain }: { domain: string }): Promise<z.infer<typeof Zone>> => {
    const octokit = new Octokit({ baseUrl: 'https://api.cloudflare.com/client/v4' });
    const { data } = await octokit.request('GET /zones', { name: domain });
    return Reply.parse(data).result[0];
  },
);
