import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { collect } from './output.js';

it('collects each item once, up to the limit, and gives the cursor of the rest', () =>
  fc.assert(
    fc.asyncProperty(fc.nat(3500), fc.integer({ min: 1, max: 3500 }), async (length, limit) => {
      const all = Array.from({ length }, (_, index) => index);
      const read = async (page: { limit: string; cursor?: string }) => {
        expect(Number(page.limit)).toBeLessThanOrEqual(1000);
        const start = Number(page.cursor ?? 0);
        const end = start + Number(page.limit);
        return { data: { items: all.slice(start, end), next_cursor: end < length ? String(end) : null } };
      };
      const first = await collect({ limit }, read);
      const rest =
        first.next_cursor === null ? [] : (await collect({ cursor: first.next_cursor }, read)).items;
      expect([first.items, rest]).toEqual([all.slice(0, limit), all.slice(limit)]);
    }),
    { seed: 1, numRuns: 30 },
  ));
