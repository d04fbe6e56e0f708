import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { Client, project } from '../support/client.js';
import { OWNER, useWorld } from '../support/world.js';

const world = useWorld();

/** Every route of the OpenAPI document, with made-up names in its path. */
async function routes() {
  const { paths } = await world.anyone.ok('GET', '/openapi.json');
  return Object.entries<Record<string, { description: string }>>(paths).flatMap(([template, methods]) =>
    Object.entries(methods).map(([method, { description }]) => ({
      method: method.toUpperCase(),
      path: template
        .replace('/v1/workspaces/{workspace}', 'W')
        .replace('{id}', randomUUID())
        .replace(/\{\w+\}/g, 'probe'),
      audience: description,
    })),
  );
}

describe('every route', () => {
  it('refuses a stranger, but for the few that are public', async () => {
    const open = [];
    for (const { method, path } of await routes()) {
      if ((await world.anyone.refusal(method, path)) !== '401 unauthenticated')
        open.push(`${method} ${path}`);
    }
    expect(open.sort()).toEqual([
      'GET /healthz',
      'GET /readyz',
      'POST /v1/invitations/acceptance',
      'POST /v1/sessions',
    ]);
  });

  it('refuses an agent key, but for reading Assistants and working with operations', async () => {
    const open = [];
    for (const { method, path, audience } of await routes()) {
      if (audience.includes('Anyone') || (await world.agent.refusal(method, path)) === '403 forbidden')
        continue;
      open.push(`${method} ${path.replace(/[0-9a-f-]{36}/, 'ID')}`);
    }
    expect(open.sort()).toEqual([
      'GET /mcp',
      'GET W/actions',
      'GET W/assistants',
      'GET W/assistants/probe',
      'GET W/files/probe',
      'GET W/operations',
      'GET W/operations/ID',
      'POST /mcp',
      'POST W/files',
      'POST W/operations',
      'POST W/operations/ID/cancel',
    ]);
  });

  it("answers 404 under another's workspace, as under none", async () => {
    await world.owner.ok('POST', '/v1/workspaces', { id: 'theirs' });
    await world.sql(`DELETE FROM memberships WHERE workspace_id = 'theirs'`);
    for (const { method, path } of (await routes()).filter(({ path }) => path.startsWith('W'))) {
      for (const client of [world.owner.in('theirs'), world.agent.in('theirs'), world.owner.in('nowhere')]) {
        expect([path, await client.refusal(method, path)]).toEqual([path, '404 not_found']);
      }
    }
  });
});

describe('two workspaces', () => {
  let second: Client;
  beforeAll(async () => {
    await world.owner.ok('POST', '/v1/workspaces', { id: 'second' });
    second = world.owner.in('second');
    await world.install(await project('probe'));
    await world.connect('probe');
  });

  it("cannot see or call each other's things, even for a person who is in both", async () => {
    const { id } = await world.agent.call('probe/read', { calls: [] });
    const call = { assistant: 'probe', action: 'read', input: { calls: [] } };
    const [key] = (await world.owner.ok('GET', 'W/keys')).items;
    expect(await second.refusal('POST', 'W/operations', call)).toBe('404 not_found');
    expect(await second.refusal('GET', `W/operations/${id}`)).toBe('404 not_found');
    expect(await second.refusal('POST', `W/operations/${id}/cancel`)).toBe('404 not_found');
    expect(await second.refusal('DELETE', `W/keys/${key.id}`)).toBe('404 not_found');
    expect(await second.events(id)).toEqual([]);

    await world.install(await project('probe'), second);
    expect(await second.refusal('POST', 'W/operations', call)).toBe('409 integration_not_connected');
  });

  it('show an agent key only the operations that it made', async () => {
    const { id } = await world.agent.call('probe/plain', { calls: [] });
    const other = await world.owner.newKey();
    expect(await other.refusal('GET', `W/operations/${id}`)).toBe('404 not_found');
    expect((await other.ok('GET', 'W/operations')).items).toEqual([]);
    expect((await world.owner.ok('GET', `W/operations/${id}`)).id).toBe(id);
  });

  it('keep the installed version when an upload is refused', async () => {
    const { digest } = await world.owner.ok('GET', 'W/assistants/probe');
    const refused = await world.owner.install(
      await project('probe', { 'shimpz.toml': (text) => text.replace('dns.read', 'dns.raed') }),
    );
    expect(refused.body).toMatchObject({
      status: 422,
      diagnostics: [{ file: 'shimpz.toml', message: expect.stringContaining('dns.read') }],
    });
    expect(await world.owner.refusal('POST', 'W/assistants', Buffer.from('not an archive'))).toBe(
      '422 invalid_assistant',
    );
    expect(await world.owner.refusal('POST', 'W/assistants', Buffer.alloc(20 << 20))).toBe('413 too_large');
    expect(await world.owner.ok('GET', 'W/assistants/probe')).toMatchObject({ digest });
  });

  it('cannot ask for a write scope that the operator has not enabled', async () => {
    const files = await project('probe', {
      'shimpz.toml': (text) => text.replace('"probe"', '"writer"').replace('dns.read', 'dns.write'),
    });
    await world.install(files);
    const begin = ['POST', 'W/assistants/writer/integrations/cloudflare/authorization'] as const;
    expect(await world.owner.refusal(...begin)).toBe('409 scope_not_enabled');
    await world.owner.ok('PUT', '/v1/providers/cloudflare/client', {
      ...world.standIn.cloudflare.client,
      enabled_scopes: ['dns.write'],
    });
    expect(new URL((await world.owner.ok(...begin)).url).searchParams.get('scope')).toBe(
      'zone.read dns.write offline_access',
    );
  });
});

describe('a session', () => {
  it("comes with a cookie that scripts cannot read and other sites' pages cannot use", async () => {
    const header = (await world.anyone.send('POST', '/v1/sessions', OWNER)).headers.get('set-cookie')!;
    expect(header).toMatch(/HttpOnly; SameSite=Lax/);
    const post = (origin: string) =>
      world.anyone.send('POST', 'W/keys', { name: 'k' }, { cookie: header.split(';')[0]!, origin });
    expect((await post('http://localhost:1')).status).toBe(403);
    expect((await post(world.platform.url)).status).toBe(201);
  });

  it('ends at sign-out, as a key does when it is revoked', async () => {
    const person = await world.signIn({ ...OWNER, email: OWNER.email.toUpperCase() });
    const { id, key } = await person.ok('POST', 'W/keys', { name: 'Short-lived' });
    await person.ok('DELETE', `W/keys/${id}`);
    await person.ok('DELETE', '/v1/sessions/current');
    expect(await person.refusal('GET', '/v1/me')).toBe('401 unauthenticated');
    expect(await new Client(world.platform.url, key).refusal('GET', 'W/actions')).toBe('401 unauthenticated');
  });

  it('is refused after ten wrong passwords, even sent at once, and then with the right one', async () => {
    const tries = Array.from({ length: 14 }, () =>
      world.anyone.refusal('POST', '/v1/sessions', { ...OWNER, password: 'wrong' }),
    );
    expect((await Promise.all(tries)).filter((refusal) => refusal === '401 wrong_credentials')).toHaveLength(
      10,
    );
    expect(await world.anyone.refusal('POST', '/v1/sessions', OWNER)).toBe('429 rate_limited');
  });
});

describe('a bad request', () => {
  it('gets a problem document that names the cause', async () => {
    const reply = await world.owner.send('POST', 'W/keys', { name: 'k', colour: 'red' });
    expect(reply.headers.get('content-type')).toContain('application/problem+json');
    expect(reply.body).toMatchObject({
      status: 422,
      code: 'invalid_request',
      detail: expect.stringContaining('colour'),
    });
    expect(await world.owner.refusal('POST', 'W/keys', { name: 'a\0b' })).toBe('422 invalid_request');
    expect(
      await world.owner.refusal('POST', 'W/keys', Buffer.from('{'), { 'content-type': 'application/json' }),
    ).toBe('400 bad_request');
    expect(await world.owner.refusal('GET', 'W/operations/%00')).toBe('404 not_found');
    expect(await world.owner.refusal('GET', '/v1/nothing')).toBe('404 not_found');
  });
});
