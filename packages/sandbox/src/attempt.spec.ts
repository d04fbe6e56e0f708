import { expect, test } from '@jest/globals';
import { ATTEMPT_LIMITS, type FetchReply, LIMITS } from '@tokenward/contracts';
import { Duplex } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { attemptWith, type Overrides } from '../test/team.js';
import { runAttempt } from './attempt.js';
import { GuestError } from './errors.js';

const line = (frame: unknown) => `${JSON.stringify(frame)}\n`;
const result = (json: string) => `{"type":"result","result":${json}}\n`;
const RESULT = result('{}');
const BEGIN = line({ type: 'fetch', method: 'GET', url: 'https://api.example.com/', headers: [] });
const WAIT = line({ type: 'wait' });
const FETCH = BEGIN + WAIT;
const COPY = { message: 'a'.repeat(64), params: {} };
const APPROVAL = {
  kind: 'approval',
  ordinal: 0,
  fingerprint: 'b'.repeat(64),
  title: COPY,
  description: COPY,
};
const REQUEST = line({ type: 'request', request: APPROVAL });
const NEVER_PARKED = { park: async () => false, resume: () => undefined };
const OK: FetchReply = { status: 200, headers: [], body: '' };

type Chunks = string | Buffer | Buffer[];

/** Runs a guest that answers each line it gets with the next of `turns`, and closes after the last. */
async function play(turns: Chunks[], overrides: Overrides & { hangs?: boolean } = {}) {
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
  const attempt = attemptWith({ onFetch: async () => OK, ...overrides });
  const outcome = await runAttempt(attempt, async () => ({ ...NEVER_PARKED, channel, stop }));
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
  ['a header that is no pair', [FETCH.replace('[]', '[["a"]]')]],
  ['a body that is not base64', [FETCH.replace('[]', '[],"body":"%"')]],
  ['a line with no end', ['x'.repeat(2 * LIMITS.resultBytes)]],
  ['a second terminal frame', [RESULT + RESULT]],
  ['one byte after the terminal frame', [[Buffer.from(RESULT), Buffer.from(' ')]]],
  ['a call out of turn', [FETCH + FETCH]],
  ['a result out of turn', [FETCH + RESULT]],
  ['a wait for nothing', [WAIT]],
  ['a file with a folder in its name', [line({ type: 'file', name: '../a', content: '' })]],
  ['a human request after a call', [FETCH, REQUEST]],
])('refuses %s', async (_name, turns) => {
  expect(await play(turns)).toBe('protocol_violation');
});

test('accepts calls that are begun together, and a human request before any or, in format 2, after', async () => {
  expect(await play([FETCH, REQUEST], { invocation: { format: 2 } })).toMatchObject({ type: 'request' });
  expect(await play([BEGIN + FETCH, WAIT, RESULT])).toEqual({ type: 'result', result: {} });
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

test.concurrent('counts a sleep as its own time in format 1, and not in format 2', async () => {
  const sleeps = [line({ type: 'wait', ms: 400 }), RESULT];
  expect(await play(sleeps, { ownTimeMs: 300 })).toBe('timed_out');
  expect(await play(sleeps, { ownTimeMs: 300, invocation: { format: 2 } })).toMatchObject({ type: 'result' });
});

test.concurrent('ends at the deadline while it waits', async () => {
  const onFetch = () => new Promise<never>(() => undefined);
  expect(await play([FETCH, RESULT], { deadline: Date.now() + 200, onFetch })).toBe('timed_out');
});

test('reports a call handler that throws as a lost attempt', async () => {
  expect(await play([FETCH, RESULT], { onFetch: () => Promise.reject(new Error('down')) })).toBe(
    'attempt_lost',
  );
});

test('refuses a guest that asks on without reading its replies', async () => {
  const channel = new Duplex({ read() {}, write() {} });
  const askSoon = () => void setImmediate(() => channel.push(FETCH));
  const body = 'A'.repeat(ATTEMPT_LIMITS[1].responseBodyBytes);
  askSoon();
  const outcome = await runAttempt(
    attemptWith({ onFetch: async () => (askSoon(), { ...OK, body }) }),
    async () => ({ ...NEVER_PARKED, channel, stop: async () => new GuestError('action_crashed', 'Gone.') }),
  );
  expect(outcome).toMatchObject({ error: { message: expect.stringContaining('left its replies unread') } });
});
