import { beforeAll, describe, expect, it } from '@jest/globals';
import type { Client } from '../support/client.js';
import { until } from '../support/processes.js';
import { useWorld } from '../support/world.js';
import { APPROVE, unique, useDesk } from './desk.js';

const world = useWorld();
const company = useDesk(world);
type Person = Awaited<ReturnType<typeof company.person>>;
let ann: Person, bob: Person, member: Person;

beforeAll(async () => {
  [ann, bob, member] = [await company.person(), await company.person(), await company.person('member')];
});

async function sharedDesk(owner = world.owner) {
  const desk = await company.install({}, owner);
  await desk.enter(owner);
  return desk;
}
const ids = async (client: Client, path: string) => (await client.ok('GET', path)).items.map(({ id }) => id);

describe('a user', () => {
  it('has only their own keys and operations', async () => {
    const desk = await sharedDesk();
    const [hers, his] = [await desk.call(ann.agent, 'notes'), await desk.call(bob.agent, 'add-note')];
    expect([
      await ids(ann, 'W/keys'),
      await ids(ann, 'W/operations'),
      await ids(ann, 'W/connections'),
    ]).toEqual([[ann.keyId], [hers.id], []]);
    expect([
      await ann.refusal('GET', `W/operations/${his.id}`),
      await ann.refusal('POST', `W/operations/${his.id}/cancel`),
      (await ann.respond(his, APPROVE)).status,
    ]).toEqual(['404 not_found', '404 not_found', 404]);
    expect((await bob.respond(his, APPROVE)).body.status).toBe('succeeded');
    for (const other of [ann, member])
      expect(await other.refusal('DELETE', `W/keys/${bob.keyId}`)).toBe('403 forbidden');
  });

  it('neither gives nor ends a shared credential, and makes no rule for one', async () => {
    const desk = await company.install();
    const integration = `${desk.path}/integrations/cloudflare`;
    const asked = await desk.call(ann.agent, 'notes');
    expect((await ann.wait(asked.id)).request.barred).toBe('shared_input');
    const replies = await Promise.all([
      ann.send('POST', `${integration}/authorization`),
      ann.send('PUT', `${integration}/token`, { token: unique('token') }),
      ann.send('PUT', `${integration}/routes`),
      ann.send('POST', `${integration}/check`),
      ann.send('DELETE', integration),
      ann.send('PUT', `${desk.path}/stored-inputs/key`, { value: unique('value') }),
      ann.send('DELETE', `${desk.path}/stored-inputs/key`),
      ann.respond(asked, { value: unique('value') }),
      ann.send('POST', 'W/rules', { effect: 'allow', assistant: desk.id, ...APPROVE }),
      ann.send('POST', 'W/rules', { effect: 'deny', assistant: desk.id }),
      member.send('POST', 'W/keys', { name: 'Nightly', service: true }),
    ]);
    expect(replies.map(({ status }) => status)).toEqual(replies.map(() => 403));
  });
});

it("ends a person's other sessions at their word, and not their keys", async () => {
  const person = await company.person();
  const stored = await world.signIn({ ...person.account, stored: true });
  await person.ok('DELETE', '/v1/sessions/others');
  const replies = await Promise.all(
    [person, person.agent, stored].map((client) => client.send('GET', 'W/actions')),
  );
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 401]);
});

describe('approvers', () => {
  it('are the only ones to answer for a shared account, and not for what they asked themselves', async () => {
    const desk = await sharedDesk();
    const name = (terms: object) => world.owner.send('PUT', `${desk.path}/approvers`, terms);
    expect((await name({ people: ['stranger@example.com'] })).body.detail).toContain('stranger@example.com');
    await name({ people: [ann.email, bob.email.toUpperCase()], not_caller: true });
    const [read, waiting] = [await desk.call(ann.agent, 'notes'), await desk.call(ann.agent, 'add-note')];

    for (const [person, barred] of [
      [world.owner, 'not_approver'],
      [member, 'not_approver'],
      [ann, 'own_request'],
    ] as const) {
      expect((await person.wait(waiting.id)).request).toMatchObject({
        barred,
        approvers: [ann.email, bob.email].sort(),
      });
      for (const answer of [APPROVE, { deny: true }])
        expect((await person.respond(waiting, answer)).status).toBe(403);
    }
    expect(await ids(bob, `W/operations?assistant=${desk.id}`)).toEqual([waiting.id]);
    expect((await member.ok('GET', `W/operations?caller=${ann.keyId}&limit=1`)).items).toMatchObject([
      { id: waiting.id, caller: { person: ann.email } },
    ]);
    expect(await bob.refusal('GET', `W/operations/${read.id}`)).toBe('404 not_found');
    expect((await bob.respond(waiting, APPROVE)).body.approved_by).toEqual([{ person: bob.email }]);
    expect(await member.refusal('DELETE', desk.path)).toBe('403 forbidden');
  });

  it('also count for an Action that uses a personal account beside the shared one', async () => {
    const desk = await company.install({ cloudflare: true });
    await desk.enter(world.owner);
    await desk.connect(ann);
    await world.owner.ok('PUT', `${desk.path}/approvers`, { people: [member.email] });
    await ann.ok('POST', 'W/rules', { effect: 'allow', assistant: desk.id, ...APPROVE });
    expect((await desk.call(ann.agent, 'add-record')).status).toBe('succeeded');
    expect((await ann.respond(await desk.call(ann.agent, 'copy'), APPROVE)).status).toBe(403);
  });
});

describe('removing a person', () => {
  it('ends all that was theirs, revokes it at the provider, and lists the shared accounts that stay', async () => {
    const leaver = await company.person('owner');
    const desk = await company.install({ cloudflare: true });
    await desk.enter(leaver);
    const other = await company.install({ key: true });
    await other.enter(leaver);
    const token = await desk.connect(leaver);
    await desk.connect(ann);
    const service = await leaver.newKey({ service: true });
    const waiting = await desk.call(leaver.agent, 'add-record');
    await world.owner.ok('PUT', `${desk.path}/approvers`, { people: [leaver.email] });

    expect(await world.owner.ok('DELETE', `W/people/${leaver.id}`)).toMatchObject({
      shared: [{ kind: 'stored_input', assistant: desk.id, name: 'key', connected_by: leaver.email }],
      forgotten: [{ assistant: other.id, name: 'key' }],
      without_approvers: [desk.id],
    });
    for (const client of [leaver, leaver.agent])
      expect(await client.refusal('GET', 'W/operations')).toBe('401 unauthenticated');
    expect((await world.owner.wait(waiting.id)).status).toBe('cancelled');
    expect(company.isLive(token)).toBe(false);
    expect([
      (await desk.call(service, 'notes')).status,
      (await desk.call(ann.agent, 'zones')).status,
    ]).toEqual(['succeeded', 'succeeded']);
    // With its last approver gone, nobody approves until an owner says who.
    expect((await world.owner.respond(await desk.call(service, 'add-note'), APPROVE)).status).toBe(403);
  });
});

describe('in an incident', () => {
  it('a pause of a key, an Assistant or the workspace stops calls and approvals until it is lifted', async () => {
    const desk = await sharedDesk();
    for (const pause of [`W/keys/${ann.keyId}/pause`, `${desk.path}/pause`, 'W/pause']) {
      const words = unique('words');
      const waiting = await desk.call(ann.agent, 'add-note', words);
      await world.owner.ok('PUT', pause);
      expect([
        await desk.refusal(ann.agent, 'notes'),
        (await ann.respond(waiting, APPROVE)).body.code,
      ]).toEqual(['409 paused', 'paused']);
      expect(await ann.refusal('DELETE', pause)).toBe('403 forbidden');
      expect(company.carried(words)).toEqual([]);
      await world.owner.ok('DELETE', pause);
      expect((await ann.respond(waiting, APPROVE)).body.status).toBe('succeeded');
    }
  });

  it('a pause keeps a running operation from its write, which a rule would have allowed', async () => {
    const desk = await sharedDesk();
    await desk.connect(world.owner);
    await world.owner.ok('POST', 'W/rules', { effect: 'allow', assistant: desk.id, ...APPROVE });
    const pauseMeanwhile = async (_: unknown, next: () => Promise<never>) => {
      await world.owner.ok('PUT', `${desk.path}/pause`);
      return next();
    };
    const ended = await world.intercepting({ path: '/client/v4/zones' }, pauseMeanwhile, () =>
      desk.call(ann.agent, 'copy', 'paused'),
    );
    expect([ended.status, ended.error.message]).toEqual(['cancelled', expect.stringContaining('paused')]);
    await until(async () =>
      (await world.owner.events(ended.id)).some(({ type }) => type === 'provider.reply'),
    );
    expect(company.carried('paused')).toHaveLength(1);
  });

  async function busyWorkspace() {
    const owner = await world.newWorkspace();
    const user = await company.person('user', owner);
    const desk = await company.install({ cloudflare: true }, owner);
    await desk.enter(owner);
    const tokens = [await desk.connect(owner), await desk.connect(user)];
    const live = () => tokens.map(company.isLive);
    expect(live()).toEqual([true, true]);
    return { owner, user, live, waiting: await desk.call(user.agent, 'add-record') };
  }

  it('one step revokes every token but those that read the log, and in that workspace alone', async () => {
    const { owner, user, live, waiting } = await busyWorkspace();
    const reader = await owner.newKey({ audit: true });
    expect(await owner.ok('POST', 'W/revocations', {})).toMatchObject({
      forgotten: [{ name: 'key' }],
      connections: 2,
      stored_inputs: 1,
      keys: 1,
    });
    expect([live(), (await user.wait(waiting.id)).status]).toEqual([[false, false], 'cancelled']);
    expect(await user.agent.refusal('GET', 'W/actions')).toBe('401 unauthenticated');
    expect(await ids(reader, 'W/audit?type=workspace.tokens_revoked')).toHaveLength(1);
    expect(await ids(world.agent, 'W/assistants')).not.toEqual([]);
  });

  it('a workspace is renamed, and deleted with its tokens; its id, and so its log, goes to nobody else', async () => {
    const { owner, user, live } = await busyWorkspace();
    const id = owner.workspace;
    await owner.ok('PUT', 'W', { name: 'Sales' });
    expect((await user.ok('GET', '/v1/me')).workspaces).toEqual([
      { id, name: 'Sales', role: 'user', paused: false },
    ]);
    expect(await owner.refusal('DELETE', 'W?confirm=Sales')).toBe('422 invalid_request');
    await owner.ok('DELETE', `W?confirm=${id}`);
    expect([live(), (await user.ok('GET', '/v1/me')).workspaces]).toEqual([[false, false], []]);
    expect(await user.agent.refusal('GET', 'W/actions')).toBe('401 unauthenticated');
    expect(await owner.refusal('POST', '/v1/workspaces', { id })).toBe('409 already_exists');
    expect(
      (await owner.ok('GET', '/v1/audit?type=workspace.deleted&order=newest')).items[0].details.workspace,
    ).toBe(id);
  });
});

it('pages through people, keys and connections, and finds one by name', async () => {
  for (const list of ['W/people', 'W/keys', 'W/connections']) {
    const paged: string[] = [];
    for (let cursor = '', pages = 0; pages < 50; pages++) {
      const page = await world.owner.ok('GET', `${list}?limit=2${cursor}`);
      paged.push(...page.items.map(({ id }) => id));
      if (!page.next_cursor) break;
      cursor = `&cursor=${page.next_cursor}`;
    }
    expect([paged.length > 2, paged]).toEqual([true, await ids(world.owner, list)]);
    expect(await ids(world.owner, `${list}?q=%25`)).toEqual([]);
  }
  expect([await ids(member, `W/people?q=${bob.email}`), await ids(member, `W/keys?q=${bob.email}`)]).toEqual([
    [bob.id],
    [bob.keyId],
  ]);
  expect(await world.owner.refusal('GET', 'W/keys?cursor=AAAA')).toBe('422 invalid_request');
});
