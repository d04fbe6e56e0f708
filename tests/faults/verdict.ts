import type { Operation } from '@tokenward/api';
import type { StandInRequest } from '@tokenward/stand-in';
import { type World, ZONES } from '../support/installation.js';

export const PLAN_WRITES = 6;

function tally<T>(items: T[]) {
  const counts = new Map<T, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

/** The provider got the start of the approved writes, byte for byte: all that are `sent`, and at most one `unknown` more. */
function keptTo({ status, writes, write_counts, got }: Operation & { got: StandInRequest[] }) {
  const { sent, unknown } = write_counts;
  const same = got.every(({ host, path, query, body }, at) => {
    const write = writes[at];
    return (
      write?.approved_by && write.url === `https://${host}${path}?${query}` && write.body === String(body)
    );
  });
  const ending = unknown ? 'uncertain' : sent === PLAN_WRITES ? 'succeeded' : sent ? 'partial' : 'failed';
  return same && unknown <= 1 && got.length >= sent && got.length <= sent + unknown && status === ending;
}

/** Compares what the provider saw with the journal and the audit log. Every list in `violations` must be empty. */
export async function judge(world: World, accepted: Map<string, string>) {
  const seen = world.standIn.requests.flatMap((request) =>
    request.query.has('n') ? [{ ...request, id: accepted.get(request.query.get('n')!)! }] : [],
  );
  const calls = tally(seen.map(({ id }) => id));
  const writes = tally(
    seen.flatMap(({ method, query, id }) => (method === 'POST' && !query.has('i') ? [id] : [])),
  );

  const rows = await world.sql('SELECT id, status FROM operations');
  const statuses = new Map(rows.map(({ id, status }) => [id, status]));
  const events = await world.sql('SELECT operation_id, type FROM audit_events');
  const audited = (wanted: string) =>
    tally(events.flatMap(({ type, operation_id }) => (type === wanted ? [operation_id] : [])));
  const [auditedCalls, losses] = [audited('provider.call'), audited('attempt.lost')];
  const unaudited = [...calls].flatMap(([id, count]) => (count > (auditedCalls.get(id) ?? 0) ? [id] : []));

  const plans = [];
  for (const { id } of await world.sql(`SELECT id FROM operations WHERE assistant = 'planner'`)) {
    const got = seen.filter((request) => request.id === id && request.method === 'POST');
    plans.push({ ...(await world.owner.wait(id)), got });
  }

  const { result } = await world.agent.call('writer/unasked', { calls: [`GET ${ZONES}`] });
  const chain = await world.owner.ok('POST', 'W/audit/verify');
  const ids = [...accepted.values()];
  return {
    figures: {
      operations: rows.length,
      ...Object.fromEntries(tally([...statuses.values()])),
      'provider calls': seen.length,
      writes: writes.size,
      plans: plans.length,
      'writes of plans': plans.flatMap(({ got }) => got).length,
      'plans that lost an attempt after their first write': plans.filter(
        ({ id, got }) => losses.has(id) && got.length > 0,
      ).length,
      'attempts taken over by the sweeper': losses.size,
      'token refreshes': world.standIn.cloudflare.refreshes,
      'operations whose events were lost, and recorded as lost': unaudited.length,
      'audit events': chain.events,
    },
    violations: {
      'not in a final state': ids.filter((id) =>
        ['queued', 'running', 'waiting', undefined].includes(statuses.get(id)),
      ),
      'journaled twice for one Idempotency-Key': [...statuses.keys()].filter((id) => !ids.includes(id)),
      'wrote twice': [...writes].flatMap(([id, count]) => (count > 1 ? [id] : [])),
      'wrote, and says that it did not': [...writes.keys()].filter(
        (id) => !['succeeded', 'uncertain'].includes(statuses.get(id)),
      ),
      'sent other than its plan, or says so wrongly': plans.flatMap((plan) =>
        keptTo(plan) ? [] : [plan.id],
      ),
      'called with no audit event and no record of the loss': unaudited.filter((id) => !losses.has(id)),
      'connection lost': result?.replies[0] === '200' ? [] : ['cloudflare'],
      'chain broken': chain.ok ? [] : [chain.broken_at],
    },
  };
}
