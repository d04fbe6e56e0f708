import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { Allowances } from './allowances.js';

function sharedCount() {
  const shared = {
    total: 0,
    trips: 0,
    take: async (_key: string, points: number) => {
      shared.trips++;
      return { consumedPoints: (shared.total += points), msBeforeNext: 60_000 };
    },
  };
  return shared;
}

async function admitted(processes: Allowances[], bursts: [process: number, calls: number][], limit: number) {
  let count = 0;
  for (const [process, calls] of bursts) {
    const counts = Array.from({ length: calls }, () =>
      processes[process % processes.length]!.count('key', limit),
    );
    count += (await Promise.all(counts)).filter(({ consumedPoints }) => consumedPoints <= limit).length;
  }
  return count;
}

const bursts = fc.array(fc.tuple(fc.nat(2), fc.integer({ min: 1, max: 120 })), { maxLength: 12 });

it('admits exactly the limit in one process, and in three never more, and at most a fiftieth less for each other', async () => {
  const property = fc.asyncProperty(bursts, fc.integer({ min: 1, max: 700 }), async (calls, limit) => {
    const exact = Math.min(
      limit,
      calls.reduce((sum, [, count]) => sum + count, 0),
    );
    expect(await admitted([new Allowances(sharedCount().take)], calls, limit)).toBe(exact);
    const { take } = sharedCount();
    const ofThree = await admitted(
      [0, 1, 2].map(() => new Allowances(take)),
      calls,
      limit,
    );
    expect(ofThree).toBeLessThanOrEqual(exact);
    expect(ofThree).toBeGreaterThanOrEqual(exact - (2 * limit) / 50);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

it('makes few round trips far below the limit, and none above it', async () => {
  const shared = sharedCount();
  const allowances = [new Allowances(shared.take)];
  await admitted(allowances, [[0, 100]], 600);
  expect(shared.trips).toBeLessThan(15);
  await admitted(allowances, [[0, 500]], 600);
  const { trips } = shared;
  expect([await admitted(allowances, [[0, 50]], 600), shared.trips]).toEqual([0, trips]);
});

it('fails every call that waited for a count which could not be taken', async () => {
  const allowances = new Allowances(() => Promise.reject(new Error('down')));
  const counts = await Promise.allSettled([1, 2].map(() => allowances.count('key', 10)));
  expect(counts.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
});
