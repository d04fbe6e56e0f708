import { action, type Context } from '@tokenward/sdk';
import { getZone, type InZone, type Zone } from '../lib/zones.js';

export const run = action(
  {
    description: "Read a zone's status and name servers.",
    integrations: ['cloudflare'],
    effect: 'read_only',
  },
  async ({ zone_id }: InZone, ctx: Context): Promise<Zone> => getZone(ctx, zone_id),
);
