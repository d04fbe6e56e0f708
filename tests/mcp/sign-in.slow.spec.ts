import { beforeAll, describe, expect, it } from '@jest/globals';
import { project } from '../support/client.js';
import { useWorld } from '../support/world.js';
import { signedIn, VERSIONS } from './sign-in-official.js';
import { approve, ManualClient, REDIRECT, requestAt } from './sign-in.js';

const world = useWorld();
const register = (metadata?: object) => ManualClient.register(world.platform.url, metadata);

beforeAll(async () => void (await world.install(await project('probe'))));

it.each(VERSIONS)(
  'the %s client renews its token unaided, also with several calls at once',
  async (version) => {
    const { mcp, opened } = await signedIn(version, world.owner, '/mcp');
    await world.platform.clock.advance(901);
    const lists = await Promise.all([1, 2, 3].map(() => mcp.listTools()));
    for (const { tools } of lists) expect(tools.map(({ name }) => name)).toContain('probe__plain');
    expect(opened).toEqual([]);
    await mcp.close();
  },
);

it('lets a code, an access token and a request expire', async () => {
  const client = await register();
  const { access_token } = await client.signIn(world.owner);
  const [back, request] = [await approve(world.owner, client.address()), await requestAt(client.address())];
  await world.platform.clock.advance(61);
  expect(await client.exchange(back)).toMatchObject({ error: 'invalid_grant' });
  expect((await client.listTools(access_token)).status).toBe(200);
  await world.platform.clock.advance(840);
  expect((await client.listTools(access_token)).status).toBe(401);
  expect(await world.owner.refusal('POST', '/v1/client-requests/check', { request })).toBe('404 not_found');
});

it("stops a client's tokens while its key is paused, and ends them when its person is removed", async () => {
  const [client, user] = [await register(), await world.newPerson('user')];
  const { access_token, refresh_token } = await client.signIn(user);
  const [{ id }] = (await user.ok('GET', 'W/keys')).items;
  await user.ok('PUT', `W/keys/${id}/pause`);
  expect((await client.listTools(access_token)).body.code).toBe('paused');
  await user.ok('DELETE', `W/keys/${id}/pause`);
  expect((await client.listTools(access_token)).status).toBe(200);
  await world.owner.ok('DELETE', `W/people/${user.id}`);
  expect((await client.listTools(access_token)).status).toBe(401);
  expect(await client.refresh(refresh_token)).toMatchObject({ error: 'invalid_grant' });
});

describe('a Client ID Metadata Document', () => {
  const host = 'other.example.com';
  function serving(path: string, changes: object, during: (client: ManualClient) => Promise<void>) {
    const client_id = `https://${host}${path}`;
    const body = JSON.stringify({
      client_id,
      client_name: 'Documented',
      redirect_uris: [REDIRECT],
      ...changes,
    });
    const reply = () => ({ status: 200, headers: { 'content-type': 'application/json' }, body });
    return world.intercepting({ host, path }, reply, () =>
      during(new ManualClient(world.platform.url, client_id)),
    );
  }

  it('stands for a registration, and is the only thing that is fetched', () => {
    const named = `https://${host}/named`;
    return serving('/client.json', { jwks_uri: named, sector_identifier_uri: named }, async (client) => {
      const request = await requestAt(client.address());
      expect(await world.owner.ok('POST', '/v1/client-requests/check', { request })).toEqual({
        name: 'Documented',
        document_host: host,
        redirect_host: '127.0.0.1',
        redirect_kind: 'loopback',
      });
      const renewed = await client.refresh((await client.signIn(world.owner)).refresh_token);
      expect((await client.listTools(renewed.access_token)).status).toBe(200);
      expect(world.standIn.requests.filter((sent) => sent.host === host).map(({ path }) => path)).toEqual([
        '/client.json',
      ]);
    });
  });

  it.each([
    ['names another client', '/other.json', { client_id: `https://${host}/client.json` }],
    ['is too large', '/large.json', { padding: 'x'.repeat(6_000) }],
  ])('is refused if it %s', (_, path, changes) =>
    serving(path, changes, async (client) => {
      await expect(requestAt(client.address())).rejects.toThrow('invalid_client');
    }),
  );
});
