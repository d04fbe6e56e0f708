import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { applyChanges, Baseline, PAGE_BYTES } from './baseline.js';

const SIZE = 3 * PAGE_BYTES;
/** Its first page is empty. */
const before = Uint8Array.from({ length: SIZE }, (_, at) => (at < PAGE_BYTES ? 0 : at % 251));
const edits = fc.array(fc.tuple(fc.nat(SIZE + PAGE_BYTES), fc.nat(300), fc.nat(255)), { maxLength: 30 });

test('changes turn the memory as it was into the memory as it is, and either way back leaves no byte', () =>
  fc.assert(
    fc.property(edits, fc.constantFrom(SIZE, SIZE + PAGE_BYTES), (writes, size) => {
      const baseline = new Baseline(before);
      const [memory, other] = [Buffer.alloc(size), Buffer.alloc(size)];
      for (const each of [memory, other]) each.set(before);
      for (const [at, length, byte] of writes) memory.subarray(at, at + length).fill(byte);
      const changes = baseline.changesOf(memory);
      applyChanges(other, changes);
      expect(other.equals(memory)).toBe(true);
      if (size > SIZE) return;
      baseline.restore(memory, changes);
      baseline.restore(other);
      expect([memory.equals(before), other.equals(before)]).toEqual([true, true]);
    }),
    { seed: 1, numRuns: 200 },
  ));
