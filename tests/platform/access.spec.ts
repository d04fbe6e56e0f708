import { beforeAll, describe, expect, it } from '@jest/globals';
import { MAX_ARCHIVE_BYTES } from '@tokenward/archive';
import { type Client, project } from '../support/client.js';
import { useWorld } from '../support/world.js';

const world = useWorld();

describe('two workspaces', () => {
  let second: Client;
  beforeAll(async () => {
    second = await world.newWorkspace();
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
    expect(await world.owner.refusal('POST', 'W/assistants', Buffer.alloc(MAX_ARCHIVE_BYTES + 1))).toBe(
      '413 too_large',
    );
    expect(await world.owner.ok('GET', 'W/assistants/probe')).toMatchObject({ digest });
  });

  it('cannot ask for a write scope that the operator has not enabled', async () => {
    const files = await project('probe', {
      'shimpz.toml': (text) => text.replace('"probe"', '"wider"').replace('dns.read', 'dns.write'),
    });
    await world.install(files);
    const begin = ['POST', 'W/assistants/wider/integrations/cloudflare/authorization'] as const;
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

describe('a key', () => {
  beforeAll(async () => void (await world.install(await project('writer'))));

  it('that is limited to one Assistant cannot see another', async () => {
    const limited = await world.owner.newKey({ actions: ['probe/*'] });
    expect(await limited.refusal('GET', 'W/assistants/writer')).toBe('404 not_found');
    expect((await limited.ok('GET', 'W/assistants')).items).toMatchObject([{ id: 'probe' }]);
  });

  it('downloads within its own rate limit', async () => {
    const key = await world.owner.newKey({ rate_limit: 2 });
    const { id } = await key.ok('POST', 'W/files?name=a', Buffer.from('text'));
    const download = async () => (await key.send('GET', `W/files/${id}`)).status;
    expect([await download(), await download()]).toEqual([200, 429]);
  });

  it('uploads within its own rate limit and its own quota', async () => {
    const upload = (client: Client) => client.refusal('POST', 'W/files?name=a', Buffer.from('text'));
    const [slow, full] = [await world.owner.newKey({ rate_limit: 1 }), await world.owner.newKey()];
    expect([await upload(slow), await upload(slow)]).toEqual(['201 undefined', '429 rate_limited']);
    const { id } = await full.ok('POST', 'W/files?name=a', Buffer.from('text'));
    await world.sql('UPDATE files SET size = 128 * 1024 * 1024 WHERE id = $1', [id]);
    expect([await upload(full), await upload(world.agent)]).toEqual(['429 storage_full', '201 undefined']);
  });
});

describe('a list', () => {
  it('loses no operation when the last one of a page is answered', async () => {
    const waiting = [];
    while (waiting.length < 3) waiting.unshift(await world.agent.call('writer/stored', { calls: [] }));
    const first = await world.owner.ok('GET', 'W/operations?status=waiting&limit=1');
    await world.owner.respond(waiting[0], { deny: true });
    const rest = await world.owner.ok('GET', `W/operations?status=waiting&cursor=${first.next_cursor}`);
    expect([...first.items, ...rest.items].map(({ id }) => id)).toEqual(waiting.map(({ id }) => id));
  });

  it('of any kind gives in pages what it gives whole', async () => {
    const { paths } = await world.anyone.ok('GET', '/openapi.json');
    const lists = Object.keys(paths).filter(
      (path) => paths[path].get?.responses[200]?.content?.['application/json'].schema.properties?.items,
    );
    expect(lists.length).toBeGreaterThan(12);
    for (const template of lists) {
      const path = template.replace('/v1/workspaces/{workspace}', 'W').replace('{assistant}', 'probe');
      const { items } = await world.owner.ok('GET', `${path}?limit=1000`);
      const paged = [];
      for (let cursor = ''; paged.length <= items.length;) {
        const page = await world.owner.ok(
          'GET',
          `${path}?limit=${Math.ceil((items.length + 1) / 3)}${cursor}`,
        );
        paged.push(...page.items);
        if (!page.next_cursor) break;
        cursor = `&cursor=${page.next_cursor}`;
      }
      expect([path, paged]).toEqual([path, items]);
    }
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
