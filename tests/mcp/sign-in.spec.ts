import { beforeAll, expect, it } from '@jest/globals';
import { Client, project } from '../support/client.js';
import { useWorld } from '../support/world.js';
import { signedIn, VERSIONS } from './sign-in-official.js';
import { approve, ManualClient, REDIRECT, requestAt } from './sign-in.js';

const world = useWorld();
const register = (metadata?: object) => ManualClient.register(world.platform.url, metadata);
const open = (address: string) => world.anyone.send('GET', address);
const keyNamed = async (name: string, person = world.owner) =>
  (await person.ok('GET', 'W/keys')).items.find((key: { name: string }) => key.name === name);
const eventsOf = async (name: string) =>
  (await world.owner.ok('GET', 'W/audit?limit=100')).items
    .filter(({ details }: { details: { name?: string } }) => details.name === name)
    .map(({ type }: { type: string }) => type)
    .sort();
const REFUSED = { status: 400, error: 'invalid_grant' };
let client: ManualClient;

beforeAll(async () => {
  await world.install(await project('probe'));
  client = await register();
});

it.each(VERSIONS)(
  'the %s client signs in from the address alone, and is listed as a key',
  async (version) => {
    const user = await world.newPerson('user');
    const { mcp } = await signedIn(version, user, '/mcp?tools=all', ['probe/plain']);
    const names = (await mcp.listTools()).tools.map(({ name }) => name);
    expect(names.filter((name) => name.includes('__'))).toEqual(['probe__plain']);
    const result = await mcp.callTool({ name: 'probe__plain', arguments: { calls: [] } });
    expect(result._meta).toMatchObject({ 'tokenward/operation': { status: 'succeeded' } });
    await mcp.close();
    const name = `The ${version} client`;
    expect(await keyNamed(name, user)).toMatchObject({
      owner: user.account.email,
      actions: ['probe/plain'],
      client: { name, redirect_host: '127.0.0.1' },
    });
  },
);

it('names its metadata in a 401 at /mcp, and only there', async () => {
  const metadata = `resource_metadata="${world.platform.url}/.well-known/oauth-protected-resource/mcp", scope="mcp"`;
  const replies = [await open('/mcp'), await client.listTools('unknown'), await open('/v1/me')];
  expect(replies.map(({ headers }) => headers.get('www-authenticate'))).toEqual([
    `Bearer ${metadata}`,
    `Bearer ${metadata}, error="invalid_token"`,
    'Bearer',
  ]);
});

it('gives a short-lived token that is good at /mcp alone, and stores no secret', async () => {
  const confidential = await register({ token_endpoint_auth_method: 'client_secret_basic' });
  const back = await approve(
    world.owner,
    confidential.address({ resource: undefined, scope: 'openid other' }),
  );
  expect(Object.fromEntries(back.searchParams)).toMatchObject({ state: 'a state', iss: world.platform.url });
  const exchangeWith = (secret: string) =>
    confidential.exchange(
      back,
      { client_secret: undefined },
      { authorization: `Basic ${btoa(`${confidential.id}:${secret}`)}` },
    );
  expect(await exchangeWith('wrong')).toMatchObject({ status: 401, error: 'invalid_client' });
  const tokens = await exchangeWith(confidential.secret!);
  expect(tokens).toMatchObject({ token_type: 'Bearer', expires_in: 900, scope: 'mcp' });

  expect((await client.listTools(tokens.access_token)).status).toBe(200);
  expect((await client.listTools(tokens.refresh_token)).status).toBe(401);
  const elsewhere = new Client(world.platform.url, tokens.access_token, world.owner.workspace);
  expect(await elsewhere.refusal('GET', 'W/actions')).toBe('403 forbidden');
  const stored = JSON.stringify(await world.sql('SELECT * FROM oauth_records')) + world.platform.logs();
  const secrets = [
    tokens.access_token,
    tokens.refresh_token,
    back.searchParams.get('code'),
    confidential.secret,
  ];
  expect(secrets.filter((secret) => stored.includes(secret))).toEqual([]);
});

it.each([
  ['another audience', { resource: 'https://other.example/mcp' }, 'invalid_target'],
  ['no PKCE', { code_challenge: undefined, code_challenge_method: undefined }, 'invalid_request'],
  ['plain PKCE', { code_challenge_method: 'plain' }, 'invalid_request'],
  ['an implicit grant', { response_type: 'token' }, 'unsupported_response_type'],
])('refuses to authorize %s', async (_, changes, error) => {
  expect((await open(client.address(changes))).headers.get('location')).toContain(`error=${error}`);
});

it('redirects nobody to an unregistered address, nor by itself to another site', async () => {
  const redirect_uri = 'https://app.example/back';
  const web = await register({ redirect_uris: [redirect_uri] });
  for (const address of [
    client.address({ redirect_uri }),
    client.address({ redirect_uri: `${REDIRECT}/other` }),
    client.address({ client_id: 'unknown' }),
    web.address({ redirect_uri, code_challenge_method: 'plain' }),
    web.address({ redirect_uri, response_type: 'token' }),
  ]) {
    const { status, headers, text } = await open(address);
    expect([status, headers.get('location')]).toEqual([400, null]);
    expect(text).toMatch(/\((invalid_\w+|unsupported_response_type)\)/);
  }
});

it('registers the redirect URIs of real clients, with any port of loopback, and no others', async () => {
  const redirect_uris = ['http://localhost/back', 'editor://app/back', 'https://app.example/back'];
  const native = await register({ redirect_uris, application_type: 'web', scope: 'other', logo_uri: null });
  const back = await approve(world.owner, native.address({ redirect_uri: 'http://localhost:5123/back' }));
  expect(back.origin).toBe('http://localhost:5123');
  for (const uri of ['http://app.example/back', 'javascript:alert(1)', 'https://app.example/#x'])
    await expect(register({ redirect_uris: [uri] })).rejects.toThrow('invalid_redirect_uri');
  await expect(register({ client_name: 'x'.repeat(9_000) })).rejects.toThrow('too_large');
});

it('exchanges a code once, for its own client, verifier, redirect and audience', async () => {
  const back = await approve(world.owner, client.address());
  for (const changes of [
    { client_id: (await register()).id },
    { code_verifier: 'x'.repeat(43) },
    { redirect_uri: `${REDIRECT}2` },
  ])
    expect(await client.exchange(back, changes)).toMatchObject(REFUSED);
  const tokens = await client.exchange(back);
  const elsewhere = { resource: 'https://other.example/mcp' };
  expect(await client.refresh(tokens.refresh_token, elsewhere)).toMatchObject({ error: 'invalid_target' });
  expect(await client.exchange(back)).toMatchObject(REFUSED);
  expect((await client.listTools(tokens.access_token)).status).toBe(401);
});

it('rotates a refresh token, and revokes the key when one is used again later', async () => {
  const robbed = await register({ client_name: 'Robbed' });
  const first = await robbed.signIn(world.owner);
  const second = await robbed.refresh(first.refresh_token);
  expect((await robbed.listTools(second.access_token)).status).toBe(200);
  await world.sql(`UPDATE oauth_records SET used_at = used_at - interval '61 s'`);
  expect(await robbed.refresh(first.refresh_token)).toMatchObject(REFUSED);
  expect(await robbed.refresh(second.refresh_token)).toMatchObject(REFUSED);
  expect((await robbed.listTools(second.access_token)).status).toBe(401);
  expect(await eventsOf('Robbed')).toEqual(['key.created', 'key.revoked', 'key.token_reused']);
});

it('lets several refresh at once, and only one answer a request', async () => {
  const { refresh_token } = await client.signIn(world.owner);
  const refreshed = await Promise.all([1, 2, 3].map(() => client.refresh(refresh_token)));
  expect(refreshed.map(({ status }) => status).sort()).toEqual([200, 200, 200]);
  const request = await requestAt(client.address());
  const answers = await Promise.all(
    [1, 2, 3].map(() => world.owner.send('POST', 'W/client-requests/approval', { request })),
  );
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 404, 404]);
});

it('ends the tokens with the key, and the key with a token', async () => {
  const leaving = await register({ client_name: 'Leaving' });
  const revoked = await leaving.signIn(world.owner);
  await world.owner.ok('DELETE', `W/keys/${(await keyNamed('Leaving')).id}`);
  expect((await leaving.listTools(revoked.access_token)).status).toBe(401);
  expect(await leaving.refresh(revoked.refresh_token)).toMatchObject(REFUSED);

  const { access_token, refresh_token: token } = await leaving.signIn(world.owner);
  await client.post('/oauth/revoke', { token });
  expect(await keyNamed('Leaving')).toBeDefined();
  expect(await leaving.post('/oauth/revoke', { token })).toEqual({ status: 200 });
  expect([await keyNamed('Leaving'), (await leaving.listTools(access_token)).status]).toEqual([
    undefined,
    401,
  ]);
});

it('sets no cookie, has no route that takes one, and tells the client of a refusal', async () => {
  const { headers } = await open(client.address({ prompt: 'none' }));
  const request = headers.get('location')!.replace('/consent/', '');
  expect(headers.getSetCookie()).toEqual([]);
  const cookie = `_interaction_resume=${request}`;
  expect(await world.anyone.refusal('GET', `/oauth/authorize/${request}`, undefined, { cookie })).toBe(
    '404 not_found',
  );
  const { url } = await world.owner.ok('POST', '/v1/client-requests/refusal', { request });
  expect(Object.fromEntries(new URL(url).searchParams)).toMatchObject({
    error: 'access_denied',
    state: 'a state',
  });
  expect(await world.owner.refusal('POST', 'W/client-requests/approval', { request })).toBe('404 not_found');
});

it('opens discovery and tokens to other sites, and nothing that a person does', async () => {
  const allowed = async (method: string, path: string) =>
    (await world.anyone.send(method, path)).headers.get('access-control-allow-origin');
  expect(await allowed('OPTIONS', '/oauth/token')).toBe('*');
  expect(await allowed('GET', '/.well-known/oauth-authorization-server')).toBe('*');
  expect(await allowed('POST', '/v1/client-requests/check')).toBeNull();
});
