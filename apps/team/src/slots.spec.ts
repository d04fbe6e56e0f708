import { setImmediate as turn } from 'node:timers/promises';
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { Slots } from './slots.js';

/** Jobs that hang until they are ended. A holder is written `workspace/caller`. */
function rig(size: number) {
  const slots = new Slots(size);
  const running: { holder: string; end(): void }[] = [];
  const results: Promise<string | undefined>[] = [];
  return {
    slots,
    running,
    results,
    count: (prefix: string) => running.filter(({ holder }) => holder.startsWith(prefix)).length,
    async add(holder: string, times = 1) {
      const [workspace_id, caller_id] = holder.split('/') as [string, string];
      const work = () => new Promise<string>((done) => running.push({ holder, end: () => done(holder) }));
      for (let n = 0; n < times; n++) results.push(slots.run({ workspace_id, caller_id }, work));
      await turn();
    },
    async end(index: number) {
      running.splice(index, 1)[0]?.end();
      await turn();
    },
  };
}

describe('slots', () => {
  it('give one caller 10 of 16, one workspace 12 to share, and the last only to a workspace with none', async () => {
    const { add, count } = rig(16);
    await add('a/1', 30);
    expect(count('a/')).toBe(10);
    await add('a/2', 30);
    expect(count('a/')).toBe(12);
    for (const caller of [3, 4, 5, 6, 7]) await add(`a/${caller}`);
    expect(count('a/')).toBe(15);
    await add('b/1');
    expect(count('b/')).toBe(1);
  });

  it("keep one of two for another workspace's upload", async () => {
    const { add, running } = rig(2);
    await add('a/1', 16);
    await add('b/1');
    expect(running.map(({ holder }) => holder)).toEqual(['a/1', 'b/1']);
  });

  it("turn away a caller's jobs past 64 that wait, and all that wait when they close", async () => {
    const { add, slots, results, end } = rig(1);
    await add('a/1', 66);
    expect(await results.at(-1)).toBeUndefined();
    slots.close();
    await end(0);
    expect((await Promise.all(results)).filter(Boolean)).toEqual(['a/1']);
  });

  it('are never overfilled, never all held by one workspace, and run every job in the end', () =>
    fc.assert(
      fc.asyncProperty(
        fc.integer({ min: 2, max: 16 }),
        fc.array(fc.oneof(fc.nat(15), fc.constantFrom('a/1', 'a/2', 'a/3', 'b/1', 'c/1')), {
          size: 'medium',
          maxLength: 60,
        }),
        async (size, steps) => {
          const { add, end, count, running, results } = rig(size);
          for (const step of steps) {
            await (typeof step === 'string' ? add(step) : end(step));
            expect([running.length <= size, count('a/') < size]).toEqual([true, true]);
          }
          while (running.length > 0) await end(0);
          expect(await Promise.all(results)).toEqual(steps.filter((step) => typeof step === 'string'));
        },
      ),
      { seed: 1, numRuns: 60 },
    ));
});
