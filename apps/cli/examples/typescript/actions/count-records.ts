import { action, type Context, type Integer } from '@tokenward/sdk';

const ZONES = 'https://api.cloudflare.com/client/v4/zones';

interface Input {
  /** The domain to look up. @maxLength 253 */
  domain: string;
}

export const run = action(
  { integrations: ['cloudflare'], effect: 'read_only', description: 'Count the DNS records of a domain.' },
  async ({ domain }: Input, ctx: Context): Promise<{ records: Integer }> => {
    const zones = await ctx.fetch('GET', `${ZONES}?name=${encodeURIComponent(domain)}`);
    const [zone] = zones.json<{ result: { id: string }[] }>().result;
    if (!zone) throw new Error(`${domain} is not on this account.`);
    const records = await ctx.fetch('GET', `${ZONES}/${zone.id}/dns_records`);
    return { records: records.json<{ result_info: { total_count: number } }>().result_info.total_count };
  },
);
