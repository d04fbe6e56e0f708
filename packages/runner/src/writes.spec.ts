import { describe, expect, it } from '@jest/globals';
import type { Write } from '@tokenward/contracts';
import { stateAfter, Writes } from './writes.js';

const write = (call: number, keyed = false) =>
  ({ call, keyed, method: 'POST', host: 'api.example.com', path: '/a' }) as Write;
const BODY = Buffer.from('{}');

it.each([
  ['sent', [200, 201, 204, 301, 302, 303]],
  ['rejected', [307, 308, 400, 401, 404, 409, 422, 429]],
  ['unknown', [408, 500, 502, 503, 504]],
])('a write is %s after %j', (state, statuses) => {
  expect(statuses.map(stateAfter)).toEqual(statuses.map(() => state));
});

describe('a further write', () => {
  it.each<[string, (writes: Writes, first: Write) => void, boolean]>([
    ['a success', (writes, first) => writes.replied(first, 200, BODY), true],
    ['a refusal', (writes, first) => writes.replied(first, 422, BODY), true],
    ['one that never left', () => {}, true],
    ['a 502', (writes, first) => writes.replied(first, 502, BODY), false],
    [
      'a success whose reply was kept from the Action',
      (writes, first) => writes.replied(first, 200, undefined),
      false,
    ],
    ['a lost reply', (writes, first) => writes.lost(first), false],
  ])('after %s', (_, end, allowed) => {
    for (const [firstKeyed, secondKeyed] of [
      [false, false],
      [true, false],
      [false, true],
      [true, true],
    ]) {
      const [writes, first] = [new Writes(), write(1, firstKeyed)];
      writes.begin(first);
      end(writes, first);
      expect(writes.begin(write(2, secondKeyed))).toBe(allowed || (firstKeyed && secondKeyed));
    }
  });
});

it("a refusal is kept in the provider's words, short and on one line", () => {
  const writes = new Writes();
  writes.replied(write(1), 422, Buffer.from(`No\n  such ${'x'.repeat(1_000)}`));
  expect(writes.rejection).toMatch(/^api\.example\.com answered POST \/a with 422: No such x{290}$/);
});
