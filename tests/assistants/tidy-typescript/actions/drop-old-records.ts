import { action } from '@tokenward/sdk';
import { z } from 'zod';

const ZONES = 'https://api.cloudflare.com/client/v4/zones';
const Listed = z.object({ id: z.string(), name: z.string(), modified_on: z.coerce.date() });

async function list(url: string): Promise<z.infer<typeof Listed>[]> {
  const { result } = await (await fetch(url)).json();
  return Listed.array().parse(result);
}

export const run = action(
  { description: 'Delete the DNS records that nobody has changed for a year.', integrations: ['cloudflare'] },
  async (): Promise<{ stale: string[] }> => {
    const stale: string[] = [];
    for (const zone of await list(ZONES)) {
      const url = `${ZONES}/${zone.id}/dns_records`;
      const old = (await list(url)).filter(({ modified_on }) => Date.now() - +modified_on > 365 * 86_400_000);
      await Promise.all(old.map(({ id }) => fetch(`${url}/${id}`, { method: 'DELETE' })));
      stale.push(...old.map(({ name }) => name));
    }
    return { stale };
  },
);
