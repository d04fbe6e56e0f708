import { action, type Context, dnsName, identifier, text } from '@tokenward/sdk';
import { call } from '../lib/api.js';
import { type KnownRecord, recordsOf } from '../lib/records.js';
import { confirmed, isWildcard, withoutWildcard, type Written, written } from '../lib/writes.js';
import type { InZone } from '../lib/zones.js';

interface Input extends InZone {
  /** The record as it is now. If it differs, nothing is deleted. */
  record: KnownRecord;
}

export const run = action(
  {
    description: 'Delete a DNS record, once a person has given their password.',
    integrations: ['cloudflare'],
    humanRequests: ['auth:password'],
  },
  async ({ zone_id, record }: Input, ctx: Context): Promise<Written> => {
    const name = withoutWildcard(record.name);
    await ctx.requestAuth('password', {
      title: text('Delete this {type} record?', { type: identifier(record.type, { maxLength: 10 }) }),
      description: isWildcard(record.name)
        ? text('This deletes the wildcard record *.{name} on Cloudflare. The input shows its content.', {
            name: dnsName(name),
          })
        : text('This deletes the record {name} on Cloudflare. The input shows its content.', {
            name: dnsName(name),
          }),
    });
    return written(async () => {
      const before = await confirmed(ctx, zone_id, record);
      await call(ctx, 'DELETE', [...recordsOf(zone_id), before.id]);
      return before;
    });
  },
);
