import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { applyChanges, changesOf, undoChanges } from './changes.js';

const SIZE = 64 * 1024;
const before = Uint8Array.from({ length: SIZE }, (_, at) => (at % 9_000 < 4_000 ? 0 : at));
const edits = fc.array(fc.tuple(fc.nat(2 * SIZE - 1), fc.nat(300), fc.nat(255)), { maxLength: 30 });

test('changes turn the memory as it was into the memory as it is, and back', () =>
  fc.assert(
    fc.property(edits, fc.constantFrom(SIZE, 2 * SIZE), (writes, size) => {
      const [memory, other] = [Buffer.alloc(size), Buffer.alloc(size)];
      for (const each of [memory, other]) each.set(before);
      for (const [at, length, byte] of writes) memory.subarray(at, at + length).fill(byte);
      const changes = changesOf(memory, before);
      applyChanges(other, changes);
      expect(other.equals(memory)).toBe(true);
      if (size > SIZE) return;
      undoChanges(memory, changes, before);
      expect(memory.equals(before)).toBe(true);
    }),
    { seed: 1, numRuns: 200 },
  ));
