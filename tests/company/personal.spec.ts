import { beforeAll, describe, expect, it } from '@jest/globals';
import { type Client, project } from '../support/client.js';
import { useWorld } from '../support/world.js';
import { APPROVE, unique, useDesk } from './desk.js';

const world = useWorld();
const company = useDesk(world);
type Person = Awaited<ReturnType<typeof company.person>>;
let ann: Person, bob: Person, member: Person;
let desk: Awaited<ReturnType<typeof company.install>>;
let annsToken: string;

beforeAll(async () => {
  [ann, bob, member] = [await company.person(), await company.person(), await company.person('member')];
  desk = await company.install({ cloudflare: true, key: true });
  annsToken = await desk.connect(ann);
});

const read = (client: Client, path: string) => client.send('GET', path);

describe('a personal Integration', () => {
  it("serves its person's keys, and gives anybody else's agent a link", async () => {
    expect((await desk.call(ann.agent, 'zones', 'anns')).status).toBe('succeeded');
    expect(company.carried('anns')).toEqual([annsToken]);
    const { body } = await bob.agent.send('POST', 'W/operations', {
      assistant: desk.id,
      action: 'zones',
      input: { words: 'x' },
    });
    expect(body).toMatchObject({
      code: 'integration_not_connected',
      url: `${world.platform.url}/w/${ann.workspace}/assistants/${desk.id}/connect/cloudflare`,
    });
    expect(await desk.refusal(world.agent)).toBe('409 integration_not_connected');
    expect(await desk.refusal(await world.owner.newKey({ service: true }))).toBe('403 forbidden');
  });

  it('shows each person their own state, and an owner the list of all', async () => {
    const stateFor = async (client: Client) => (await client.ok('GET', desk.path)).integrations[0];
    expect(await stateFor(ann.agent)).toMatchObject({
      mode: 'personal',
      state: 'connected',
      connected_by: ann.email,
    });
    expect(await stateFor(bob)).toMatchObject({ state: 'not_connected', account: null, connected_by: null });
    const listed = async (client: Client) =>
      (await client.ok('GET', `W/connections?assistant=${desk.id}`)).items.map((item) => item.connected_by);
    expect([await listed(world.owner), await listed(ann), await listed(member)]).toEqual([
      [ann.email],
      [ann.email],
      [],
    ]);
  });

  it("is not ended by another person's disconnect", async () => {
    for (const other of [bob, world.owner]) await other.ok('DELETE', `${desk.path}/integrations/cloudflare`);
    expect((await desk.call(ann.agent, 'zones')).status).toBe('succeeded');
  });

  it('lets only its person see and approve a write, while an owner sees that it happened and where it went', async () => {
    const words = unique('secret');
    const waiting = await desk.call(ann.agent, 'add-record', words);
    const path = `W/operations/${waiting.id}`;
    expect(waiting.request.accounts).toMatchObject([{ connected_by: ann.email, personal: true }]);
    const tries = [world.owner, member, bob].map(async (other) => [
      (await other.respond(waiting, APPROVE)).status,
      (await other.respond(waiting, { deny: true })).status,
      (await read(other, `${path}/logs`)).status,
    ]);
    expect(await Promise.all(tries)).toEqual([
      [403, 403, 403],
      [404, 404, 404],
      [404, 404, 404],
    ]);
    const whileWaiting = (await read(world.owner, path)).text;
    expect((await world.owner.ok('GET', 'W/operations?status=waiting&withheld=false')).items).toEqual([]);

    expect((await ann.respond(waiting, APPROVE)).body).toMatchObject({
      status: 'succeeded',
      result: { words },
    });
    expect(company.carried(words)).toEqual([annsToken]);
    const denied = await ann.respond(await desk.call(ann.agent, 'add-record'), { deny: true, reason: words });
    expect(denied.body.error.message).toContain(words);

    expect(await world.owner.ok('GET', path)).toMatchObject({
      status: 'succeeded',
      withheld: true,
      write_counts: { sent: 1 },
    });
    expect(await world.owner.events(waiting.id)).toContainEqual(
      expect.objectContaining({
        details: expect.objectContaining({ method: 'POST', host: 'api.cloudflare.com' }),
      }),
    );
    const pages = [
      path,
      `W/operations/${denied.body.id}`,
      'W/operations',
      'W/audit?limit=1000',
      'W/audit/export',
    ];
    const shown = await Promise.all(
      [world.owner, member, bob].flatMap((other) => pages.map((page) => read(other, page))),
    );
    expect(whileWaiting + shown.map(({ text }) => text).join()).not.toContain(words);
    const found = async (client: Client) => (await client.ok('GET', `W/operations?q=${words}`)).items.length;
    expect([await found(ann), await found(world.owner)]).toEqual([1, 0]);
    expect((await member.ok('GET', `W/operations?assistant=${desk.id}`)).items).toEqual([]);
  });

  it("keeps a person's files from everybody else", async () => {
    const { id } = await ann.agent.ok('POST', 'W/files?name=payslip.txt', Buffer.from('private'));
    expect(await world.owner.refusal('GET', `W/files/${id}`)).toBe('404 not_found');
    expect((await read(world.owner, 'W/audit?type=file.uploaded')).text).not.toContain('payslip');
  });

  it("goes by its person's allow rules alone, and by an owner's deny rules", async () => {
    const rule = { assistant: desk.id, action: 'add-record', ...APPROVE };
    await world.owner.ok('POST', 'W/rules', { effect: 'allow', ...rule });
    await bob.ok('POST', 'W/rules', { effect: 'deny', ...rule });
    await world.owner.ok('POST', 'W/rules', { effect: 'deny', personal: true, ...rule });
    expect((await desk.call(ann.agent, 'add-record')).status).toBe('waiting');
    const own = await ann.ok('POST', 'W/rules', { effect: 'allow', ...rule });
    expect((await desk.call(ann.agent, 'add-record')).status).toBe('succeeded');
    expect((await read(world.owner, 'W/rules')).text).not.toContain(own.id);
    expect(await bob.refusal('DELETE', `W/rules/${own.id}`)).toBe('404 not_found');
    const deny = await world.owner.ok('POST', 'W/rules', { effect: 'deny', ...rule });
    expect((await desk.call(ann.agent, 'add-record')).status).toBe('denied');
    expect(await ann.refusal('DELETE', `W/rules/${deny.id}`)).toBe('403 forbidden');
  });

  it('is given to no new code, and is not uninstalled, by a member', async () => {
    const next = await project('desk', { 'shimpz.toml': (text) => text.replace('1.0.0', '1.0.1') });
    expect((await member.install(next, `?as=${desk.id}`)).status).toBe(403);
    expect(await member.refusal('DELETE', desk.path)).toBe('403 forbidden');
    expect((await world.owner.install(next, `?as=${desk.id}`)).body.code).toBe('confirmation_required');
  });

  it('has a Stored Input that an upgrade adds beside it be personal too', async () => {
    const other = await company.install({ key: true });
    const renamed = (text: string) =>
      text.replace(/stored_inputs\.key/, 'stored_inputs.token').replace(/'key'/, "'token'");
    const files = [
      'shimpz.toml',
      'lib/desk.ts',
      'actions/notes.ts',
      'actions/add-note.ts',
      'actions/copy.ts',
    ];
    const next = await project('desk', Object.fromEntries(files.map((file) => [file, renamed])));
    const { assistant, confirmation } = (await world.owner.install(next, `?as=${other.id}`)).body.review;
    await world.owner.ok('PUT', other.path, { digest: assistant.digest, confirmation });
    const modes = { integrations: [{ mode: 'shared' }], stored_inputs: [{ id: 'token', mode: 'personal' }] };
    expect([assistant, await world.owner.ok('GET', other.path)]).toMatchObject([modes, modes]);
  });
});

describe('a personal Stored Input', () => {
  it('is asked of each person, and stored as theirs', async () => {
    const anns = await desk.enter(ann);
    const asked = await desk.call(bob.agent, 'notes', 'bobs-notes');
    expect((await world.owner.respond(asked, { value: unique('owners') })).status).toBe(403);
    expect((await bob.respond(asked, { value: 'bobs-0123456789abcdef' })).body.status).toBe('succeeded');
    await desk.call(ann.agent, 'notes', 'anns-notes');
    expect([company.carried('bobs-notes'), company.carried('anns-notes')]).toEqual([
      ['bobs-0123456789abcdef'],
      [anns],
    ]);
  });

  it('does not open once its row has been given to another person', async () => {
    await world.sql(`UPDATE stored_inputs SET owner_id = $1 WHERE assistant = $2 AND owner_id = $3`, [
      member.id,
      desk.id,
      ann.id,
    ]);
    await desk.call(member.agent, 'notes', 'stolen');
    expect(company.carried('stolen')).toEqual([]);
  });
});

describe('changing the mode', () => {
  it('shares nothing: credentials, allow rules, requests and consents of the old mode all end', async () => {
    const other = await company.install({ cloudflare: true, key: true });
    await other.connect(member);
    await other.enter(member);
    const waiting = await other.call(member.agent, 'add-note');
    await member.ok('POST', 'W/rules', {
      effect: 'allow',
      assistant: other.id,
      action: 'add-record',
      ...APPROVE,
    });
    const { url } = await member.ok('POST', `${other.path}/integrations/cloudflare/authorization`);
    const callback = await world.standIn.cloudflare.consent(url);
    const revoked = world.standIn.cloudflare.revocations;

    await other.setMode('key', 'shared');
    expect(await other.setMode('cloudflare', 'shared')).toMatchObject({
      integrations: [{ mode: 'shared', state: 'not_connected' }],
      stored_inputs: [{ mode: 'shared', held: false }],
    });
    expect(await member.refusal('GET', callback)).toBe('400 invalid_state');
    expect((await member.wait(waiting.id)).status).toBe('cancelled');
    expect(
      (await member.ok('GET', 'W/rules')).items.filter(({ assistant }) => assistant === other.id),
    ).toEqual([]);
    expect((await world.owner.ok('GET', `W/connections?assistant=${other.id}`)).items).toEqual([]);
    expect(world.standIn.cloudflare.revocations).toBeGreaterThan(revoked);
    // From a page that was opened while it was still personal.
    expect(
      await member.refusal('POST', `${other.path}/integrations/cloudflare/authorization?mode=personal`),
    ).toBe('409 confirmation_required');
  });
});

describe('an Assistant that is installed twice', () => {
  it('has credentials and tools of its own under each id', async () => {
    const [first, second] = [await company.install(), await company.install()];
    const value = await first.enter(world.owner);
    const asked = await second.call(world.agent, 'notes', 'second');
    await world.owner.respond(asked, { value: 'second-0123456789abcdef' });
    await first.call(world.agent, 'notes', 'first');
    expect([company.carried('first'), company.carried('second')]).toEqual([
      [value],
      ['second-0123456789abcdef'],
    ]);

    const listing = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
    const { result } = await world.agent.ok('POST', '/mcp', listing, { accept: 'application/json' });
    expect(result.tools.map(({ name }) => name)).toEqual(
      expect.arrayContaining([`${first.id}__notes`, `${second.id}__notes`]),
    );
    await world.owner.ok('DELETE', second.path);
    expect((await first.call(world.agent, 'notes')).status).toBe('succeeded');
    expect(
      (await world.owner.ok('GET', `${first.path}/versions`)).items.filter(({ installed }) => installed),
    ).toHaveLength(1);
    expect((await world.owner.install(await project('desk'), '?as=Not_An_Id')).body.pointer).toBe('/as');
  });
});
