import { expect, it } from '@jest/globals';
import { Waits } from './waits.js';

it.each([
  [[], true],
  [[2, 60_000, 2], true],
  [[100, 100, 100, 100, 100, 100], false],
  [[...Array(50).fill(2_000), 2, 2, 2, 2, 2, 2], true],
])('takes waits after %j ms to be brief: %s', (times, brief) => {
  const waits = new Waits();
  for (const ms of times) waits.note(ms);
  expect(waits.areBrief).toBe(brief);
});
