import type { Evidence } from './evidence.js';
import { effectsIn, groupBy, isLost, writesIn } from './verdict.js';

const counts = <T>(items: T[], keyOf: (item: T) => string) =>
  Object.fromEntries([...groupBy(items, keyOf)].map(([key, { length }]) => [key, length]));

/** What the run did, so that a clean verdict can be told from an idle one. */
export function figuresOf({ calls, connections, errands, notices, journal, events }: Evidence) {
  const written = [...groupBy(effectsIn(calls), ({ path }) => path).values()];
  const twice = written.flatMap(([, second]) => (second ? [errands[second.task ?? -1]] : []));
  return {
    operations: journal.length,
    statuses: counts(journal, ({ status }) => status),
    tasks: counts(errands, ({ kind }) => kind),
    agents: counts(errands, ({ style }) => style),
    'calls that an agent repeated after a silence': errands.reduce((sum, { silences }) => sum + silences, 0),
    'tasks done twice, by agents that send no key over HTTP': new Set(
      twice.filter((errand) => errand?.style === 'HTTP with no key'),
    ).size,
    'provider calls': calls.length,
    writes: writesIn(calls).length,
    'attempts lost': events.filter(({ type }) => type === 'attempt.lost').length,
    refreshes: connections.flatMap(({ refreshes }) => refreshes).length,
    'connections lost': connections.filter(isLost).length,
    'webhooks taken': counts(notices, ({ type }) => type),
  };
}
