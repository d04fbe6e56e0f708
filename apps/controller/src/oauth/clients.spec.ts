import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { destinationOf, narrowClient } from './clients.js';
import { canonicalResource } from './metadata.js';

const HERE = 'https://tokenward.example';

it('makes any declared name one that a key may have', () => {
  fc.assert(
    fc.property(
      fc.oneof(fc.string({ unit: 'binary', maxLength: 200, size: 'max' }), fc.jsonValue()),
      (name) => {
        const client: Record<string, unknown> = { client_name: name };
        narrowClient(client);
        expect(client.client_name ?? 'none').toMatch(/^(?! )\P{C}{1,80}(?<! )$/u);
      },
    ),
    { seed: 1 },
  );
});

it('keeps no URL of a client but its redirect URIs', () => {
  const redirect_uris = ['https://app.example/back'];
  const client = { redirect_uris, jwks_uri: HERE, sector_identifier_uri: HERE, logo_uri: HERE };
  narrowClient(client);
  expect(JSON.stringify(client)).not.toContain(HERE);
  expect(client.redirect_uris).toEqual(redirect_uris);
});

it.each([
  ['https://app.example:8443/back', 'app.example:8443', 'web'],
  ['https://app.example@other.example/', 'other.example', 'web'],
  ['https://\u0430pp.example/', 'xn--pp-6kc.example', 'web'],
  ['http://127.0.0.1:5000/back', '127.0.0.1', 'loopback'],
  ['editor://app.example/back?window=1', 'editor://app.example/back', 'app'],
  ['browser:https://other.example/', 'browser:https://other.example/', 'app'],
])('shows %s as %s', (uri, redirect_host, redirect_kind) => {
  expect(destinationOf(uri)).toEqual({ redirect_host, redirect_kind });
});

it.each(['', '/mcp', '/mcp/', '/mcp?tools=search'])('takes the address "%s" for the resource', (path) => {
  expect(canonicalResource(HERE + path, HERE)).toBe(`${HERE}/mcp`);
});

it.each([`${HERE}/v1`, `${HERE}/mcp#x`, `${HERE}.example/mcp`, `${HERE}:8443/mcp`, 'mcp'])(
  'leaves the resource %s to be refused',
  (named) => expect(canonicalResource(named, HERE)).toBe(named),
);
