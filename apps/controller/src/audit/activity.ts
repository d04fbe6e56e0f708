import type { Database } from '@tokenward/database';
import type { Hour } from './audit.api.js';

const HOUR_MS = 3_600_000;

/** The last 24 hours, the present one included, from the audit log. */
export async function lastDay(db: Database, workspace: string): Promise<Hour[]> {
  const first = Math.floor(Date.now() / HOUR_MS) - 23;
  const rows = await db.$queryRaw<(Omit<Hour, 'at'> & { hour: number })[]>`
    SELECT floor(extract(epoch FROM at) / 3600)::int AS hour,
      count(*) FILTER (WHERE type = 'provider.call')::int AS calls,
      count(*) FILTER (WHERE type = 'provider.refused' OR details LIKE '%"error":"credential_echoed"%')::int AS refusals,
      percentile_disc(0.5) WITHIN GROUP (ORDER BY CASE WHEN type = 'provider.reply' THEN (details::json ->> 'ms')::int END) AS latency_ms
    FROM audit_events
    WHERE workspace_id = ${workspace} AND at >= ${new Date(first * HOUR_MS)} AND type LIKE 'provider.%'
    GROUP BY 1`;
  return Array.from({ length: 24 }, (_, index) => {
    const {
      calls = 0,
      refusals = 0,
      latency_ms = null,
    } = rows.find(({ hour }) => hour === first + index) ?? {};
    return { at: new Date((first + index) * HOUR_MS).toISOString(), calls, refusals, latency_ms };
  });
}
