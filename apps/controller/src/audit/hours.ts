// The appender counts provider calls by the hour, so that reading a day's activity does not read a day's events.
import type { JsonObject } from '@tokenward/contracts';
import type { AuditHour } from '@tokenward/database';
import type { Pending } from './chain.js';

export const HOUR_MS = 3_600_000;

type Counted = Pick<Pending, 'workspace_id' | 'type' | 'at'> & { details: JsonObject };
/** How many replies took each time, in milliseconds to two digits. */
type Latencies = Record<number, number>;

/** The hours that these events change, given how they were stored. */
export function countHours(events: Counted[], stored: AuditHour[]): AuditHour[] {
  const changed = new Map<string, { row: AuditHour; times: Latencies }>();
  for (const { workspace_id, type, at, details } of events) {
    if (!type.startsWith('provider.')) continue;
    const hour = Math.floor(Date.parse(at) / HOUR_MS);
    const key = `${hour} ${workspace_id}`;
    let tally = changed.get(key);
    if (!tally) {
      const before = stored.find((row) => row.workspace_id === workspace_id && row.hour === hour);
      const row = { workspace_id, hour, calls: 0, refusals: 0, latencies: '{}', latency_ms: null, ...before };
      changed.set(key, (tally = { row, times: JSON.parse(row.latencies) }));
    }
    if (type === 'provider.call') tally.row.calls++;
    if (type === 'provider.refused' || details.error === 'credential_echoed') tally.row.refusals++;
    if (type === 'provider.reply' && typeof details.ms === 'number') {
      // A clock can jump either way.
      const ms = Number(Math.round(Math.min(Math.max(details.ms, 0), HOUR_MS)).toPrecision(2));
      tally.times[ms] = (tally.times[ms] ?? 0) + 1;
    }
  }
  return [...changed.values()].map(({ row, times }) => ({
    ...row,
    latencies: JSON.stringify(times),
    latency_ms: medianOf(times),
  }));
}

function medianOf(times: Latencies): number | null {
  let left = Object.values(times).reduce((sum, count) => sum + count, 0) / 2;
  // An object's whole-number keys come in ascending order.
  for (const [ms, count] of Object.entries(times)) if ((left -= count) <= 0) return Number(ms);
  return null;
}
