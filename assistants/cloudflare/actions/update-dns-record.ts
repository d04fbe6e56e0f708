import { action, type Context, dnsName, identifier, text } from '@tokenward/sdk';
import { call } from '../lib/api.js';
import { type ApiRecord, type KnownRecord, recordsOf, type Settings, toRecord } from '../lib/records.js';
import { confirmed, isWildcard, withoutWildcard, type Written, written } from '../lib/writes.js';
import type { InZone } from '../lib/zones.js';

interface Changes extends Settings {
  /** The new content. @minLength 1 @maxLength 4096 */
  content?: string;
}

interface Input extends InZone {
  /** The record as it is now. If it differs, nothing is changed. */
  record: KnownRecord;
  /** What is left out stays as it is. For another name or type, create a record and delete this one. */
  changes: Changes;
}

export const run = action(
  {
    description: 'Change a DNS record, once a person has given their password.',
    integrations: ['cloudflare'],
    humanRequests: ['auth:password'],
  },
  async ({ zone_id, record, changes }: Input, ctx: Context): Promise<Written> => {
    if (Object.keys(changes).length === 0) return { outcome: 'refused', reason: 'Give at least one change.' };
    const name = withoutWildcard(record.name);
    await ctx.requestAuth('password', {
      title: text('Change this {type} record?', { type: identifier(record.type, { maxLength: 10 }) }),
      description: isWildcard(record.name)
        ? text(
            'This changes the wildcard record *.{name} on Cloudflare. The input shows its present content and the changes.',
            { name: dnsName(name) },
          )
        : text(
            'This changes the record {name} on Cloudflare. The input shows its present content and the changes.',
            { name: dnsName(name) },
          ),
    });
    return written(async () => {
      const { id } = await confirmed(ctx, zone_id, record);
      return toRecord(
        (await call<ApiRecord>(ctx, 'PATCH', [...recordsOf(zone_id), id], { body: changes })).result,
      );
    });
  },
);
