import { expect, it } from '@jest/globals';
import { networkOf } from './network.js';

it.each([
  ['2001:db8:0:1::1', '2001:db8:0:1:ffff::2', true],
  ['2001:db8:0:1::1', '2001:db8:0:2::1', false],
  ['::ffff:192.0.2.1', '192.0.2.1', true],
  ['::ffff:192.0.2.1', '::ffff:192.0.2.2', false],
])('counts %s and %s together: %s', (one, other, together) => {
  expect(networkOf(one) === networkOf(other)).toBe(together);
});
