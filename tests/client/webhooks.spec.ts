import { createHmac, randomBytes } from 'node:crypto';
import { expect, it } from '@jest/globals';
import { verifyWebhook, WebhookError } from '@tokenward/client';

const key = randomBytes(32);
const SECRET = `whsec_${key.toString('base64')}`;
const EVENT = { type: 'request.created', timestamp: '2030-01-01T00:00:00.000Z', data: { caller: 'Zoë' } };
const BODY = JSON.stringify(EVENT);

function signed(body: string, age = 0, by = key) {
  const seconds = String(Math.floor(Date.now() / 1000) - age);
  const signature = createHmac('sha256', by).update(`n-1.${seconds}.${body}`).digest('base64');
  return { 'webhook-id': 'n-1', 'Webhook-Timestamp': seconds, 'webhook-signature': `v1,${signature}` };
}

it('gives the event and its id, from text or bytes and either kind of headers', () => {
  expect(verifyWebhook(BODY, signed(BODY), SECRET)).toEqual({ ...EVENT, id: 'n-1' });
  expect(verifyWebhook(Buffer.from(BODY), new Headers(signed(BODY)), SECRET)).toEqual({
    ...EVENT,
    id: 'n-1',
  });
});

it.each([
  ['a changed body', BODY.replace('Zo', 'Jo'), signed(BODY)],
  ['a changed id', BODY, { ...signed(BODY), 'webhook-id': 'n-2' }],
  ['another secret', BODY, signed(BODY, 0, randomBytes(32))],
  ['an old delivery', BODY, signed(BODY, 3_600)],
  ['no headers', BODY, {}],
  ['a message for Slack', '{"text":"a"}', signed('{"text":"a"}')],
])('refuses %s', (_, body, headers) => {
  expect(() => verifyWebhook(body, headers, SECRET)).toThrow(WebhookError);
});

it("names the receiver's own mistakes", () => {
  expect(() => verifyWebhook(EVENT as never, signed(BODY), SECRET)).toThrow(/raw text or bytes/);
  for (const secret of ['', 'whsec_', 'whsec_!', undefined as never])
    expect(() => verifyWebhook(BODY, signed(BODY), secret)).toThrow(/^secret must be/);
});
