import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { countHours } from './hours.js';

const event = (type: string, details = {}, at = '1970-01-01T01:59:59.999Z', workspace_id = 'w') => ({
  workspace_id,
  type,
  at,
  details,
});

it('counts calls, refusals and echoes by workspace and hour', () => {
  const events = [
    event('provider.call'),
    event('provider.refused'),
    event('provider.reply', { ms: 1_234, error: 'credential_echoed' }),
    event('provider.call', {}, '1970-01-01T02:00:00.000Z'),
    event('provider.call', {}, undefined, 'other'),
    event('key.created', {}, undefined, 'idle'),
  ];
  expect(countHours(events, [])).toMatchObject([
    { workspace_id: 'w', hour: 1, calls: 1, refusals: 2, latency_ms: 1_200 },
    { workspace_id: 'w', hour: 2, calls: 1, refusals: 0, latency_ms: null },
    { workspace_id: 'other', hour: 1, calls: 1 },
  ]);
});

it('gives the median to two digits, however the replies are split between appends', () => {
  const times = fc.array(fc.nat(60_000), { minLength: 1 });
  fc.assert(
    fc.property(times, times, (first, second) => {
      const replies = (all: number[]) => all.map((ms) => event('provider.reply', { ms }));
      const sorted = [...first, ...second].sort((a, b) => a - b);
      const median = sorted[Math.ceil(sorted.length / 2) - 1]!;
      const [hour] = countHours(replies(second), countHours(replies(first), []));
      expect(hour!.latency_ms).toBe(Number(median.toPrecision(2)));
    }),
    { seed: 7 },
  );
});
