import { expect, it } from '@jest/globals';
import type { HeaderPairs, Idempotency } from '@tokenward/contracts';
import { idempotencyKeyOf } from './idempotency.js';

const FORM: HeaderPairs = [['Content-Type', 'application/x-www-form-urlencoded']];

it.each<[boolean, Idempotency['key']['location'], string, HeaderPairs, string?]>([
  [true, 'header', 'api.example.com', [['KEY', 'op']]],
  [false, 'header', 'other.example.com', [['key', 'op']]],
  [false, 'header', 'api.example.com', [['key', 'op-2']]],
  [false, 'header', 'api.example.com?key=op', []],
  [true, 'query', 'api.example.com?key=op', []],
  [false, 'query', 'api.example.com?key=op&key=other', []],
  [true, 'body', 'api.example.com', [], '{"key":"op"}'],
  [true, 'body', 'api.example.com', FORM, 'a=1&key=op'],
  [false, 'body', 'api.example.com', [], '{"inner":{"key":"op"}}'],
  [false, 'body', 'api.example.com', [], 'null'],
])('carrying the key is %s for the %s of %s %j', (expected, location, url, headers, ...[body = '']) => {
  const idempotency = { provider: 'api.example.com', key: { location, name: 'key' } } as Idempotency;
  expect(
    idempotencyKeyOf({ url: new URL(`https://${url}`), headers, body: Buffer.from(body) }, idempotency) ===
      'op',
  ).toBe(expected);
});
