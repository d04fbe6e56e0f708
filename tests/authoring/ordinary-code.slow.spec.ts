// An Assistant with libraries from the registry, from its folder to an applied plan.
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { withPython } from '../support/needs.js';
import { inRepo, REGISTRY_ENV } from '../support/processes.js';
import { useFolders } from '../support/terminal.js';
import { OWNER, useWorld } from '../support/world.js';
import { json } from '../writes/planner.js';
import { ok, tokenward } from './creator.js';

const world = useWorld();
const folderOf = useFolders();
const env = { ...REGISTRY_ENV, XDG_CACHE_HOME: folderOf(), XDG_CONFIG_HOME: folderOf() };
const cli = (args: string[], stdin = '') => ok(tokenward(folderOf(), args, env, stdin));

const OLD = '2001-01-01T00:00:00Z';
const PAGES = 20;
const names = Array.from({ length: 30 }, (_, n) => `old-${n}.example.com`);
const idOf = (n: number) => n.toString(16).padStart(32, '0');

beforeAll(async () => {
  const { standIn, owner } = world;
  await owner.ok('PUT', '/v1/providers/cloudflare/client', {
    ...standIn.cloudflare.client,
    enabled_scopes: ['dns.write'],
  });
  await owner.ok('PUT', '/v1/providers/github/client', {
    ...standIn.github.client,
    enabled_scopes: ['repo'],
  });
  await cli(
    ['login', '--url', world.platform.url, '--email', world.account.email, '--password-stdin'],
    `${OWNER.password}\n`,
  );

  standIn.intercept({ host: 'api.github.com', path: '/repos/a/b/issues' }, ({ query }) => {
    const page = Number(query.get('page') ?? 1);
    const issue = (n: number) => ({
      number: page * 100 + n,
      updated_at: OLD,
      assignee: null,
      labels: [{ name: 'bug' }],
    });
    const link = `<https://api.github.com/repos/a/b/issues?per_page=100&page=${page + 1}>; rel="next"`;
    const headers = { 'content-type': 'application/json', ...(page < PAGES && { link }) };
    return json(
      200,
      Array.from({ length: page < PAGES ? 100 : 50 }, (_, n) => issue(n)),
      headers,
    );
  });
  const records = names.map((name, n) => ({ id: idOf(n), name, type: 'A', modified_on: OLD }));
  standIn.intercept({ host: 'api.cloudflare.com' }, ({ path }) => {
    if (path.endsWith('/zones'))
      return json(200, { result: [{ id: idOf(99), name: 'example.com', modified_on: OLD }] });
    return json(200, {
      result: path.endsWith('/dns_records') ? records : records.find(({ id }) => path.endsWith(id)),
    });
  });
});

function journey(id: string, library: string): void {
  const dir = inRepo(`tests/assistants/${id}`);
  const sent = (method: string) =>
    world.standIn.requests.filter((request) => request.host.startsWith('api.') && request.method === method);

  test(`${id} is checked, packed and installed with one digest, and lists its libraries`, async () => {
    await cli(['check', dir]);
    const packed = JSON.parse(await cli(['pack', dir, '--out', join(folderOf(), 'a.tgz'), '--json']));
    expect(JSON.parse(await cli(['install', dir, '--json']))).toMatchObject({ digest: packed.digest });
    expect(JSON.parse(await cli(['install', packed.file, '--json']))).toMatchObject({
      digest: packed.digest,
    });
    const { libraries } = await world.owner.ok('GET', `W/assistants/${id}`);
    expect(libraries).toContainEqual({ name: library, version: expect.stringMatching(/^\d+\./) });
    await world.connect(id);
    await world.connect(id, { provider: 'github' });
  }, 300_000);

  test(`${id} reads twenty pages, each with the token`, async () => {
    world.standIn.requests.length = 0;
    const read = await world.agent.call(`${id}/count-labels`, { repo: 'a/b' });
    expect(read).toMatchObject({ status: 'succeeded', result: { by_label: { bug: 1950 } } });
    expect(sent('GET').map(({ headers }) => headers.authorization)).toEqual(
      Array(PAGES).fill(expect.stringMatching(/^Bearer ./)),
    );
  });

  test(`${id} plans thirty deletes, and sends each once they are approved`, async () => {
    world.standIn.requests.length = 0;
    const held = await world.agent.call(`${id}/drop-old-records`, {});
    expect([held.request?.writes.length ?? held, sent('DELETE')]).toEqual([30, []]);
    const { body } = await world.owner.respond(held, { password: OWNER.password });
    expect(body).toMatchObject({ status: 'succeeded', result: { stale: names } });
    expect(sent('DELETE').map(({ path }) => path.slice(-32))).toEqual(names.map((_, n) => idOf(n)));
  });
}

journey('tidy-typescript', 'zod');
withPython('in Python', () => journey('tidy-python', 'pydantic'));
