import { createHmac } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import { type Grant, Secret } from '@tokenward/contracts';
import fc from 'fast-check';
import { generateGrantKeys, openMessage, readPrivateKey, readPublicKey, signMessage } from './index.js';

describe('a grant', () => {
  const keys = generateGrantKeys();
  const [privateKey, publicKey] = [readPrivateKey(keys.privateKey), readPublicKey(keys.publicKey)];
  const grant: Grant = {
    purpose: 'derive',
    workspace_id: 'a',
    digest: 'd',
    exp: Math.ceil(Date.now() / 1000) + 600,
  };

  it('opens with the public key', () => {
    expect(publicKey.verify(privateKey.sign(grant))).toEqual(grant);
  });

  it('is refused when expired, edited, unsigned or signed by another key', () => {
    const [header, , signature] = privateKey.sign(grant).split('.');
    const encode = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
    const hs256 = `${encode({ alg: 'HS256', typ: 'tokenward-grant+jwt' })}.${encode(grant)}`;
    const pem = `-----BEGIN PUBLIC KEY-----\n${keys.publicKey}\n-----END PUBLIC KEY-----\n`;
    for (const token of [
      privateKey.sign({ ...grant, exp: 1 }),
      privateKey.sign({ ...grant, exp: undefined as never }),
      `${hs256}.${createHmac('sha256', pem).update(hs256).digest('base64url')}`,
      `${header}.${encode({ ...grant, workspace_id: 'b' })}.${signature}`,
      `${encode({ alg: 'none', typ: 'tokenward-grant+jwt' })}.${encode(grant)}.`,
      readPrivateKey(generateGrantKeys().privateKey).sign(grant),
      '',
    ]) {
      expect([publicKey.verify(token), privateKey.verify(token)]).toEqual([undefined, undefined]);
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
