import { expect, test } from '@jest/globals';
import { type FetchReply, LIMITS } from '@tokenward/contracts';
import { Duplex } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { runAttempt } from './attempt.js';
import { GuestError } from './errors.js';
import type { Attempt } from './runtime.js';

const line = (frame: unknown) => `${JSON.stringify(frame)}\n`;
const result = (json: string) => `{"type":"result","result":${json}}\n`;
const RESULT = result('{}');
const FETCH = line({ type: 'fetch', method: 'GET', url: 'https://api.example.com/', headers: [] });
const COPY = { message: 'a'.repeat(64), params: {} };
const APPROVAL = {
  kind: 'approval',
  ordinal: 0,
  fingerprint: 'b'.repeat(64),
  title: COPY,
  description: COPY,
};
const REQUEST = line({ type: 'request', request: APPROVAL });
const INVOCATION = { input: {}, stored_inputs: [], files: {}, operation_id: 'id' };
const OK: FetchReply = { status: 200, headers: [], body: '' };

type Chunks = string | Buffer | Buffer[];

/** Runs a guest that answers each line it gets with the next of `turns`, and closes after the last. */
async function play(turns: Chunks[], overrides: Partial<Attempt> & { hangs?: boolean } = {}) {
  const left = [...turns];
  let stops = 0;
  const channel: Duplex = new Duplex({
    read() {},
    write(_chunk, _encoding, done) {
      for (const chunk of [left.shift() ?? []].flat()) channel.push(chunk);
      if (left.length === 0 && !overrides.hangs) channel.push(null);
      done();
    },
    allowHalfOpen: false,
  });
  const stop = async () => (stops++, new GuestError('action_crashed', 'Gone.'));
  const attempt = {
    action: 'a',
    invocation: INVOCATION,
    deadline: Date.now() + 30_000,
    onFetch: async () => OK,
    ...overrides,
  };
  const outcome = await runAttempt(attempt, async () => ({ channel, stop }));
  expect(stops).toBe(1);
  return outcome.type === 'failure' ? outcome.error.code : outcome;
}

test.each<[string, Chunks[]]>([
  ['text that is not JSON', ['hello\n']],
  ['an empty line', ['\n']],
  ['null', ['null\n']],
  ['bytes that are not UTF-8', [Buffer.from(FETCH.replace('GET', '\xff'), 'latin1')]],
  ['an unknown type', [line({ type: 'constructor' })]],
  ['an unknown member', [line({ type: 'request', request: { ...APPROVAL, html: '<b>' } })]],
  ['prose in place of a message', [line({ type: 'request', request: { ...APPROVAL, title: 'Trust me' } })]],
  ['a header that is no pair', [FETCH.replace('[]', '[["a"]]')]],
  ['a body that is not base64', [FETCH.replace('[]', '[],"body":"%"')]],
  ['a line with no end', ['x'.repeat(2 * LIMITS.resultBytes)]],
  ['a second terminal frame', [RESULT + RESULT]],
  ['one byte after the terminal frame', [[Buffer.from(RESULT), Buffer.from(' ')]]],
  ['two calls at once', [FETCH + FETCH]],
  ['a result while a call is under way', [FETCH + RESULT]],
  ['a human request after a call', [FETCH, REQUEST]],
  ['a seventeenth call', [...Array<string>(17).fill(FETCH), RESULT]],
])('refuses %s', async (_name, turns) => {
  expect(await play(turns)).toBe('protocol_violation');
});

test('accepts sixteen calls, and a human request before any', async () => {
  expect(await play([...Array<string>(16).fill(FETCH), RESULT])).toEqual({ type: 'result', result: {} });
  expect(await play([REQUEST])).toEqual({ type: 'request', request: APPROVAL });
});

test.each([
  '{"n":9007199254740993}',
  '{"n":[-9007199254740992]}',
  '{"n":NaN}',
  '{"n":1e999}',
  '{"s":"\\ud800"}',
  '{"\\uDC00":1}',
  '[]',
  `{"deep":${'['.repeat(100_000)}${']'.repeat(100_000)}}`,
])('refuses a result that cannot be kept exactly (%#)', async (json) => {
  expect(await play([result(json)])).toBe('invalid_result');
});

test('keeps large floats, paired surrogates, and text that only looks inexact', async () => {
  const json =
    '{"a":1e+300,"b":9007199254740991,"c":"\\ud83d\\ude00","d":"\\\\ud800 \\"99999999999999999999"}';
  expect(await play([result(json)])).toEqual({ type: 'result', result: JSON.parse(json) });
});

test('takes a result of exactly the limit, and not a byte more', async () => {
  const ofSize = (bytes: number) => result(`{"s":"${'x'.repeat(bytes - 8)}"}`);
  expect(await play([ofSize(LIMITS.resultBytes)])).toMatchObject({ type: 'result' });
  expect(await play([ofSize(LIMITS.resultBytes + 1)])).toBe('invalid_result');
});

test('reads a frame the same wherever it is split', async () => {
  const texts = fc.dictionary(fc.string({ unit: 'grapheme' }), fc.string({ unit: 'grapheme' }));
  const property = fc.asyncProperty(texts, fc.nat(), async (value, at) => {
    const bytes = Buffer.from(result(JSON.stringify(value)));
    const cut = 1 + (at % (bytes.length - 1));
    const outcome = await play([[bytes.subarray(0, cut), bytes.subarray(cut)]]);
    expect(JSON.stringify(outcome)).toBe(JSON.stringify({ type: 'result', result: value }));
  });
  await fc.assert(property, { seed: 1 });
});

test('fails, and never throws, on any bytes', async () => {
  const property = fc.asyncProperty(fc.oneof(fc.uint8Array(), fc.json()), async (noise) => {
    expect(await play([Buffer.concat([Buffer.from(noise), Buffer.from('\n')])])).toBe('protocol_violation');
  });
  await fc.assert(property, { seed: 1 });
});

test('does not count an unfinished frame, or a result whose guest stays', async () => {
  expect(await play([RESULT.trimEnd()])).toBe('action_crashed');
  expect(await play([RESULT], { hangs: true, ownTimeMs: 20 })).toBe('timed_out');
});

test.concurrent("does not count a provider's time as the Action's own", async () => {
  const onFetch = () => setTimeout(400, OK);
  expect(await play([FETCH, RESULT], { ownTimeMs: 300, onFetch })).toMatchObject({ type: 'result' });
});

test.concurrent('ends at the deadline, but only once the pending call has settled', async () => {
  let settled = false;
  const onFetch = () => setTimeout(400, OK).finally(() => (settled = true));
  expect(await play([FETCH, RESULT], { deadline: Date.now() + 200, onFetch })).toBe('timed_out');
  expect(settled).toBe(true);
});

test('reports a call handler that throws as a lost attempt', async () => {
  expect(await play([FETCH, RESULT], { onFetch: () => Promise.reject(new Error('down')) })).toBe(
    'attempt_lost',
  );
});

test('refuses a guest that asks on without reading its replies', async () => {
  const channel = new Duplex({ read() {}, write() {} });
  const askSoon = () => void setImmediate(() => channel.push(FETCH));
  const body = 'A'.repeat(LIMITS.responseBodyBytes);
  askSoon();
  const outcome = await runAttempt(
    {
      action: 'a',
      invocation: INVOCATION,
      deadline: Date.now() + 30_000,
      onFetch: async () => (askSoon(), { ...OK, body }),
    },
    async () => ({ channel, stop: async () => new GuestError('action_crashed', 'Gone.') }),
  );
  expect(outcome).toMatchObject({ error: { message: expect.stringContaining('left its replies unread') } });
});
