import { expect, it } from '@jest/globals';
import { type Catalog, loadCatalog, type Provider } from '@tokenward/catalog';
import type { Manifest } from '@tokenward/contracts';
import fc from 'fast-check';
import { accessOf } from './access.js';
import { parseFrame } from './frame.js';

const linear = {
  api_hosts: ['gql.example.com'],
  oauth: {},
  scopes: {
    all: {
      routes: [{ method: 'POST', path: '/q', access: 'write', authorization: 'approval', graphql: true }],
    },
  },
} as unknown as Provider;
const catalog: Catalog = new Map([...loadCatalog(), ['linear', linear]]);
const reads = [
  'api.example.com/search/*',
  'api.example.com/admin/graphql.json',
  'api.github.com/repos/a/b/issues',
].map((target) => ({
  method: 'POST',
  host: target.slice(0, target.indexOf('/')),
  path: target.slice(target.indexOf('/')),
}));

function access(target: string, body: unknown = {}, spec = 2, method = 'POST') {
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const headers: [string, string][] = [['Content-Type', 'application/json']];
  const call = parseFrame(
    {
      type: 'fetch',
      method,
      url: `https://${target}`,
      headers,
      body: method === 'POST' ? Buffer.from(text).toString('base64') : undefined,
    },
    Infinity,
  );
  return call.ok && accessOf(call.value, { shimpz: { spec }, network: { reads } } as Manifest, catalog);
}

it.each([
  ['read', 'api.example.com/search/a'],
  ['unknown', 'api.example.com/search/a/b'],
  ['unknown', 'api.example.com/search/..%2Fsend'],
  ['unknown', 'other.example.com/search/a'],
  ['write', 'api.github.com/repos/a/b/issues'],
])("a POST is %s, by the manifest's word, at %s", (expected, target) =>
  expect(access(target)).toBe(expected),
);

it.each(['gql.example.com/q', 'api.example.com/graphql', 'api.example.com/admin/graphql.json'])(
  'at %s, only queries are a read',
  (target) => {
    for (const body of [
      { query: '{ mutation }' },
      [{ query: 'query A { ...F } fragment F on Q { a(b: "mutation {") }', variables: {} }],
    ])
      expect(access(target, body)).toBe('read');
    for (const body of [
      ...[
        'mutation { a }',
        'query A { a } mutation B { b }',
        'subscription { a }',
        '{ a',
        '',
        '{ a } # \rmutation { b }',
        `${'{ a '.repeat(20_000)}`,
      ].map((query) => ({ query })),
      ...[
        [],
        [{ query: '{ a }' }, { query: 'mutation { a }' }],
        { query: '{ a }', extensions: { persistedQuery: {} } },
        { query: '{ a }', id: 'stored' },
      ],
      '{"query":"mutation { a }","query":"{ a }"}',
    ])
      expect(access(target, body)).not.toBe('read');
    expect(access(`${target}?query=mutation{a}`, { query: '{ a }' })).not.toBe('read');
    expect(access(target, { query: '{ a }' }, 1)).not.toBe('read');
  },
);

it('a path that only ends in graphql is no GraphQL route', () => {
  expect(access('api.example.com/files/graphql', { query: '{ a }' })).toBe('unknown');
});

it('a document with a mutation is never a read, whatever stands around it', () => {
  const parts = fc.array(
    fc.constantFrom('{ a }', 'query Q { a }', 'fragment F on T { a }', '# c\n', ',', '\ufeff', ' ', '\r\n'),
    { maxLength: 4 },
  );
  fc.assert(
    fc.property(
      parts,
      parts,
      (before, after) =>
        access('gql.example.com/q', { query: [...before, 'mutation{a}', ...after].join('') }) === 'write',
    ),
    { seed: 1 },
  );
});

it.each([
  ['write', 'HEAD', '/api/chat.postMessage'],
  ...['chat.postmessage', 'chat.postMessage;x', 'chat.postMessage.json', 'chat%252EpostMessage'].map(
    (name) => ['write', 'GET', `/api/${name}`],
  ),
  ['unknown', 'GET', '/api/conversations.archive'],
  ['read', 'GET', '/api/conversations.history'],
])('where a GET may write, %s is what %s %s is', (expected, method, path) =>
  expect(access(`slack.com${path}`, {}, 2, method)).toBe(expected),
);
