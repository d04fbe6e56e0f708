import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { domainOf, emailOf, isFresh } from './sso-claims.js';

const claims = (more: object) => ({
  iss: 'https://id.example.com',
  sub: '1',
  iat: 1000,
  email: 'A@Work.example',
  ...more,
});
const GOOGLE = { iss: 'https://accounts.google.com', email_verified: true };

it.each([{ email_verified: true }, { xms_edov: true }, { ...GOOGLE, hd: 'work.example' }])(
  'believes the domain of %j',
  (more) => {
    expect(domainOf(claims(more))).toBe('work.example');
  },
);

it.each([
  {},
  { email_verified: false },
  { email_verified: 'false' },
  { email_verified: false, xms_edov: true },
  GOOGLE,
  { email_verified: true, email: 'a@wor\u212a.example' },
  { email_verified: true, email: 'a@other.example@work.example' },
  { email_verified: true, email: ['a@work.example'] },
])('believes no domain of %j', (more) => {
  expect(domainOf(claims(more))).toBeUndefined();
});

it('gives only the domain of the email that an account would get', () => {
  const part = fc.string({ unit: fc.constantFrom(...'aK.@ \n\u212a\u200b'), maxLength: 4 });
  const property = fc.property(part, part, (name, host) => {
    const given = claims({ email: `${name}@${host}`, email_verified: true });
    const domain = domainOf(given);
    return domain === undefined || emailOf(given)?.split('@')[1] === domain;
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

it('takes a sign-in for fresh only if it came after we asked', () => {
  const after20Seconds = (auth_time?: number) => isFresh(claims({ auth_time }), 980_000, 1_000_000);
  expect(isFresh(claims({ iat: 700, auth_time: 750 }), 980_000, 1_000_000)).toBe(false);
  expect([1000, 980, 970, undefined].map(after20Seconds)).toEqual([true, true, false, false]);
});
