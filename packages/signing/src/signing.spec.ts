import { describe, expect, it } from '@jest/globals';
import { type Grant, Secret } from '@tokenward/contracts';
import fc from 'fast-check';
import {
  generateGrantKeys,
  openMessage,
  readPrivateKey,
  readPublicKey,
  signGrant,
  signMessage,
  verifyGrant,
} from './index.js';

describe('a grant', () => {
  const keys = generateGrantKeys();
  const [privateKey, publicKey] = [readPrivateKey(keys.privateKey), readPublicKey(keys.publicKey)];
  const grant: Grant = {
    purpose: 'derive',
    workspace_id: 'a',
    digest: 'd',
    exp: Math.ceil(Date.now() / 1000) + 600,
  };

  it('opens with the public key', async () => {
    expect(await verifyGrant(await signGrant(grant, privateKey), publicKey)).toEqual(grant);
  });

  it('is refused when expired, edited, unsigned or signed by another key', async () => {
    const [header, , signature] = (await signGrant(grant, privateKey)).split('.');
    const encode = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
    for (const token of [
      await signGrant({ ...grant, exp: 1 }, privateKey),
      `${header}.${encode({ ...grant, workspace_id: 'b' })}.${signature}`,
      `${encode({ alg: 'none', typ: 'tokenward-grant+jwt' })}.${encode(grant)}.`,
      await signGrant(grant, readPrivateKey(generateGrantKeys().privateKey)),
      '',
    ]) {
      expect(await verifyGrant(token, publicKey)).toBeUndefined();
    }
  });
});

describe('a signed message', () => {
  const secret = new Secret('one');

  it('opens only unchanged, on its own topic, with its own secret', () => {
    fc.assert(
      fc.property(fc.array(fc.string()), (value) => {
        const message = signMessage('results', value, secret);
        expect(openMessage('results', message, secret)).toEqual(value);
        expect(openMessage('audit', message, secret)).toBeUndefined();
        expect(openMessage('results', message, new Secret('two'))).toBeUndefined();
        expect(openMessage('results', { ...message, body: `${message.body} ` }, secret)).toBeUndefined();
      }),
      { seed: 1 },
    );
  });

  it('is refused whatever else arrives', () => {
    fc.assert(
      fc.property(fc.jsonValue(), (junk) => openMessage('results', junk, secret) === undefined),
      { seed: 1 },
    );
  });
});
