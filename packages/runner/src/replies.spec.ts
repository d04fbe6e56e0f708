import { expect, it } from '@jest/globals';
import { loadCatalog } from '@tokenward/catalog';
import { retryAfterMs, stateAfter } from './replies.js';

it.each([
  ['sent', [200, 201, 204, 301, 302, 303]],
  ['rejected', [307, 308, 400, 401, 404, 409, 422, 429]],
  ['unknown', [408, 500, 502, 503, 504]],
])('a write is %s after %j', (state, statuses) => {
  expect(statuses.map((status) => stateAfter({ status, body: Buffer.from('') }))).toEqual(
    statuses.map(() => state),
  );
});

it.each([
  ['sent', '{"ok":true}'],
  ['rejected', '{"ok":false,"error":"channel_not_found"}'],
  ['unknown', '{"ok":false,"error":"fatal_error"}'],
])("a write is %s after Slack's %s", (state, body) => {
  expect(stateAfter({ status: 200, body: Buffer.from(body) }, loadCatalog().get('slack'))).toBe(state);
});

it.each([
  ['3', 3_000],
  [' 0.5 ', 500],
  ['Thu, 01 Jan 1970 00:01:00 GMT', 50_000],
  ['Thu, 01 Jan 1970 00:00:00 GMT', 0],
  ['-1', undefined],
  ['soon', undefined],
])('Retry-After: %s is a wait of %s ms', (value, ms) => {
  expect(retryAfterMs({ headers: [['retry-after', value]] }, 10_000)).toBe(ms);
});
