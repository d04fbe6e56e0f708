import { action, type Context, dnsName, fromInput, fromOperationId, identifier, text } from '@tokenward/sdk';
import { call, Refusal } from '../lib/api.js';
import { type ApiRecord, markOf, type NewRecord, recordsOf, toRecord } from '../lib/records.js';
import { isWildcard, withoutWildcard, type Written, written } from '../lib/writes.js';
import { getZone, type InZone } from '../lib/zones.js';

interface Input extends InZone {
  record: NewRecord;
}

export const run = action(
  {
    description: 'Create a DNS record, once a person has given their password.',
    integrations: ['cloudflare'],
    humanRequests: ['auth:password'],
    effect: {
      verifier: {
        action: 'verify-dns-record',
        inputs: {
          zone_id: fromInput('/zone_id'),
          record: fromInput('/record'),
          operation_id: fromOperationId(),
        },
        outcome: '/outcome',
        result: '/result',
      },
    },
  },
  async ({ zone_id, record }: Input, ctx: Context): Promise<Written> => {
    const name = withoutWildcard(record.name);
    await ctx.requestAuth('password', {
      title: text('Create this {type} record?', { type: identifier(record.type, { maxLength: 10 }) }),
      description: isWildcard(record.name)
        ? text('This creates the wildcard record *.{name} on Cloudflare. The input shows its content.', {
            name: dnsName(name),
          })
        : text('This creates the record {name} on Cloudflare. The input shows its content.', {
            name: dnsName(name),
          }),
    });
    return written(async () => {
      // Cloudflare would add the zone's domain to any other name, and so create one that the person never saw.
      const zone = await getZone(ctx, zone_id);
      if (!`.${record.name}`.endsWith(`.${zone.name}`)) {
        throw new Refusal(`${record.name} is not in the zone ${zone.name}. Give the full name.`);
      }
      const comment = `${record.comment ?? ''} ${markOf(ctx.operationId)}`.trimStart();
      const body = { ttl: 1, ...record, comment };
      return toRecord((await call<ApiRecord>(ctx, 'POST', recordsOf(zone_id), { body })).result);
    });
  },
);
