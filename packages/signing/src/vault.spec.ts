import { randomBytes } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import { Secret } from '@tokenward/contracts';
import fc from 'fast-check';
import { Vault } from './vault.js';

const SEEDED = { seed: 1, numRuns: 200 };
const vault = new Vault(randomBytes(32));
const place = ['connections', 'a', 'b'] as const;
const sealed = vault.seal(place, new Secret('a token'));

describe('the vault', () => {
  it('opens what it sealed', () => {
    fc.assert(
      fc.property(
        fc.string({ unit: 'grapheme' }),
        (text) => vault.open(place, vault.seal(place, new Secret(text))).reveal() === text,
      ),
      SEEDED,
    );
  });

  it('never seals a value the same way twice', () => {
    expect(vault.seal(place, new Secret('a token'))).not.toBe(sealed);
  });

  it.each([
    [['consents', 'a', 'b']],
    [['connections', 'a', 'c']],
    [['connections', 'ab']],
    [['connections', 'a,b']],
  ] as const)('does not open a value moved to %j', (other) =>
    expect(() => vault.open(other, sealed)).toThrow('moved from another row'),
  );

  it('does not open a value with any bit changed', () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 3 }), fc.nat(), fc.nat(7), (part, offset, bit) => {
        const parts = sealed.split('.');
        const bytes = Buffer.from(parts[part]!, 'base64url');
        bytes[offset % bytes.length]! ^= 1 << bit;
        expect(() => vault.open(place, parts.with(part, bytes.toString('base64url')).join('.'))).toThrow(
          'was changed',
        );
      }),
      SEEDED,
    );
  });

  it('does not open a value that is cut short, even within its tag', () => {
    for (let length = 0; length < sealed.length; length++) {
      expect(() => vault.open(place, sealed.slice(0, length))).toThrow();
    }
  });

  it('says when a value was sealed with another key', () => {
    expect(() => new Vault(randomBytes(32)).open(place, sealed)).toThrow('another vault key');
  });
});
