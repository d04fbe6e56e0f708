import { expect, it } from '@jest/globals';
import { issuerOf } from './oidc-settings.js';

it.each([
  'https://id.example.com/realms/work',
  'http://localhost:8080',
  'http://127.0.0.1:8080/',
  'http://[::1]',
])('takes the issuer %s', (text) => {
  expect(issuerOf(text)).toEqual(new URL(text));
});

it.each([
  'id.example.com',
  'http://id.example.com',
  'http://localhost.example.com',
  'http://127.0.0.1.example.com',
  'https://user:secret@id.example.com',
  'https://id.example.com/?tenant=1',
  'https://id.example.com/.well-known/openid-configuration',
])('refuses the issuer %s', (text) => {
  expect(() => issuerOf(text)).toThrow(/^TOKENWARD_OIDC_ISSUER must be/);
});
