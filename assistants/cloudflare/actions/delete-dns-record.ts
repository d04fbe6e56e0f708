import { action, type Context } from '@tokenward/sdk';
import { call } from '../lib/api.js';
import { type KnownRecord, recordsOf } from '../lib/records.js';
import { confirmed, type Written, written } from '../lib/writes.js';
import type { InZone } from '../lib/zones.js';

interface Input extends InZone {
  /** Its id is enough. If anything else that is given differs, nothing is deleted. */
  record: KnownRecord;
}

export const run = action(
  {
    description: 'Delete a DNS record.',
    integrations: ['cloudflare'],
  },
  async ({ zone_id, record }: Input, ctx: Context): Promise<Written> =>
    written(async () => {
      const before = await confirmed(ctx, zone_id, record);
      await call(ctx, 'DELETE', [...recordsOf(zone_id), before.id]);
      return before;
    }),
);
