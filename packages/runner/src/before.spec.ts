import { expect, it } from '@jest/globals';
import type { HttpMethod, Json } from '@tokenward/contracts';
import { hasChanged } from './before.js';

const WAS = { a: 1, b: [1], seen: 1 };

it.each<[boolean, HttpMethod, string, Json, Json | undefined]>([
  [false, 'PATCH', '{"a":5}', WAS, { ...WAS, b: [2] }],
  [true, 'PATCH', '{"a":5}', WAS, { ...WAS, a: 2 }],
  [true, 'PATCH', '{"A":5}', WAS, { ...WAS, a: 2 }],
  [true, 'PATCH', '{"c":5}', WAS, { ...WAS, c: 1 }],
  [true, 'PATCH', '[{"op":"remove"}]', WAS, { ...WAS, b: [2] }],
  [true, 'PATCH', '{"a":5}', WAS, undefined],
  [false, 'DELETE', '', WAS, { ...WAS, seen: 2 }],
  [true, 'DELETE', '', WAS, { ...WAS, b: [2] }],
  [true, 'DELETE', '', WAS, null],
  [false, 'PUT', '{}', null, null],
  [true, 'PUT', '{}', null, WAS],
])('a change is %s for %s %s, from %j to %j', (expected, method, body, before, now) => {
  const write = {
    method,
    headers: [['content-type', 'application/json']] as [string, string][],
    body: Buffer.from(body),
  };
  expect(hasChanged(write, before, now, ['seen'])).toBe(expected);
});
