import { afterEach, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import type { Page } from 'playwright-core';
import type { Client } from '../support/client.js';
import { withChromium } from '../support/needs.js';
import { OWNER, useOwnWorld } from '../support/world.js';
import { expectAccessible, expectTouchable, follow, press, sees, settled, shown } from './browser.js';
import { dialog, row, usePhones } from './phones.js';

process.env.SLOW = '1';

withChromium("a company's console, on a phone", () => {
  const world = useOwnWorld();
  const openPhone = usePhones(world);
  type Person = Awaited<ReturnType<typeof world.newPerson>>;
  let owner: Client, member: Person, user: Person;
  /** Every request of the console that the server refused. */
  const refused: string[] = [];

  async function open(person: Client, path: string, locale?: string) {
    const page = await openPhone(person, '/blank', locale);
    page.on('response', (reply) => reply.status() >= 400 && refused.push(`${reply.status()} ${reply.url()}`));
    await go(page, path);
    return page;
  }
  async function go(page: Page, path: string) {
    await page.evaluate(`history.pushState(null, '', ${JSON.stringify(`/w/${owner.workspace}${path}`)})`);
    await settled(page);
  }
  async function expectUsable(page: Page) {
    await expectAccessible(page);
    await expectTouchable(page);
  }
  const buttons = (page: Page) => page.getByRole('main').getByRole('button').allInnerTexts();
  const card = (page: Page) => page.getByRole('article');

  const GITHUB = 'W/assistants/github';
  const makePersonal = () => owner.ok('PUT', `${GITHUB}/integrations/github`, { mode: 'personal' });
  const token = () => world.standIn.github.issueToken(['repo']);
  const connect = (person: Client) =>
    person.ok('PUT', `${GITHUB}/integrations/github/token`, { token: token() });
  const ask = async (person: Client, title = 'A private matter') =>
    (await person.newKey({ name: 'Laptop' })).call('github/create-issue', {
      owner: 'acme',
      repo: 'widgets',
      title,
    });

  beforeAll(() => world.owner.ok('PUT', '/v1/providers/github/scopes', { enabled_scopes: ['repo'] }));
  beforeEach(async () => {
    owner = await world.newWorkspace();
    [member, user] = [await world.newPerson('member', owner), await world.newPerson('user', owner)];
    await owner.ok('POST', 'W/assistants?bundled=github');
  });
  afterEach(() => expect(refused.splice(0)).toEqual([]));

  describe('a user', () => {
    it('connects their own account, approves its write, and makes a rule of their own', async () => {
      await makePersonal();
      const page = await open(user, '');
      await sees(page, 'Yet to connect: 1');
      await expectUsable(page);
      await follow(row(page, 'GitHub'), 'Connect');
      await sees(page, 'Your GitHub account');
      await page.getByLabel('GitHub token').fill(token());
      await press(page, 'Try it and connect');
      await sees(page, user.account.email);
      await expectUsable(page);

      const waiting = await ask(user);
      await follow(page, 'Inbox');
      await sees(card(page), `GitHub · stand-in (connected by ${user.account.email}) Personal`);
      await page.getByLabel('Allow writes like these from now on').check();
      await sees(card(page), 'It would allow this');
      await press(page, 'Approve');
      await sees(page.getByRole('status'), 'Succeeded');
      await go(page, `/operations/${waiting.id}`);
      await sees(page, 'A private matter');

      await go(page, '/settings/rules');
      for (const term of ['Personal', 'Laptop']) await sees(row(page, 'github/create-issue'), term);
      await press(page, 'Remove');
      await press(dialog(page), 'Remove');
      await sees(page, 'There are no rules');
      await press(page, 'Make a rule');
      await dialog(page).getByRole('combobox', { name: 'Asked by' }).click();
      await page.getByRole('option', { name: 'Laptop' }).click();
      await press(dialog(page), 'Make a rule');
      await sees(row(page, 'github/*'), 'Laptop');
    }, 120_000);

    it('enters their own value of a Stored Input, once an owner has made it personal', async () => {
      await owner.ok('POST', 'W/assistants?bundled=resend');
      const owners = await open(owner, '/assistants/resend');
      await press(owners, 'Make personal');
      await press(dialog(owners), 'Make personal');
      await shown(owners.getByRole('button', { name: 'Make shared' }));

      const page = await open(user, '/settings/connections');
      await follow(row(page, 'Resend API key'), 'Connect');
      await page.getByLabel('Resend API key').fill('re_not_a_live_key');
      await world.intercepting(
        { host: 'api.resend.com' },
        async () => ({ status: 200, body: '{}' }),
        async () => {
          await press(page, 'Save');
          await sees(page, `(connected by ${user.account.email})`);
        },
      );
      await expectUsable(page);
      expect((await owner.ok('GET', 'W/assistants/resend')).stored_inputs[0].held).toBe(false);
    }, 60_000);

    it('meets no refusal on any page, and is told whom to ask for a shared account', async () => {
      await owner.ok('POST', 'W/assistants?bundled=resend');
      const page = await open(user, '/assistants/github/connect/github');
      await sees(page, 'Ask an owner or a member');
      expect(await buttons(page)).toEqual([]);
      await connect(member);
      const { id } = await ask(user);

      const tabs = ['keys', 'connections', 'rules', 'notices', 'security', 'workspaces', 'people'];
      for (const path of [
        ...[
          '',
          '/inbox',
          '/assistants',
          '/assistants/resend',
          '/install',
          '/import/mcp',
          '/incident',
          '/activity/audit',
        ],
        ...[`/operations/${id}`, ...tabs.map((tab) => `/settings/${tab}`)],
      ]) {
        await go(page, path);
        await expectAccessible(page);
      }
      expect(await page.getByRole('tab').count()).toBe(6);
      await go(page, '/assistants/github');
      await sees(page, member.account.email);
      expect(new Set(await buttons(page))).toEqual(new Set(['Make the line', 'Try']));
    }, 180_000);
  });

  describe('a user who has yet to connect', () => {
    it('is told what to ask an operator for, of which the owner was warned', async () => {
      for (const id of ['gmail', 'cloudflare']) await owner.ok('POST', `W/assistants?bundled=${id}`);
      const owners = await open(owner, '/assistants/github');
      await press(owners, 'Make personal');
      await sees(dialog(owners), 'each person must make a token there and paste it');
      await go(owners, '/assistants/gmail');
      await press(owners, 'Make personal');
      await sees(dialog(owners), 'Nobody can connect until an operator sets an OAuth client');
      await sees(dialog(owners), 'refused until an operator enables them');
      await expectAccessible(owners);

      await makePersonal();
      await owner.ok('PUT', 'W/assistants/cloudflare/integrations/cloudflare', { mode: 'personal' });
      const enable = (provider: string, enabled_scopes: string[]) =>
        world.owner.ok('PUT', `/v1/providers/${provider}/scopes`, { enabled_scopes });
      try {
        await Promise.all([enable('github', []), enable('cloudflare', [])]);
        const page = await open(user, '/assistants/github/connect/github');
        await sees(
          page.getByRole('alert'),
          'Before you connect, ask an operator of Tokenward to enable: repo',
        );
        await go(page, '/assistants/cloudflare/connect/cloudflare');
        await sees(page, 'Once connected, it can read.');
        expect(await page.getByRole('main').getByRole('alert').count()).toBe(0);
      } finally {
        await enable('github', ['repo']);
      }
    }, 120_000);
  });

  describe('a member', () => {
    it("cancels their own request and another's, where others are the approvers", async () => {
      await connect(owner);
      await owner.ok('PUT', `${GITHUB}/approvers`, { people: [OWNER.email], not_caller: false });
      const [own, other] = [await ask(member), await ask(user)];
      const page = await open(member, `/operations/${own.id}`);
      await press(page, 'Withdraw my request');
      await sees(page.getByRole('status'), 'Cancelled');
      await go(page, '/inbox');
      await sees(card(page), `Laptop (agent) · ${user.account.email}`);
      await press(card(page), 'Cancel this request');
      await expectAccessible(page);
      await press(dialog(page), 'Cancel this request');
      await sees(page, `It was cancelled by ${member.account.email}.`);
      expect((await owner.ok('GET', `W/operations/${other.id}`)).status).toBe('cancelled');
    }, 60_000);

    it('is not offered to resume a key that an owner has paused', async () => {
      await member.newKey({ name: 'Laptop' });
      const [{ id }] = (await member.ok('GET', 'W/keys')).items;
      await owner.ok('PUT', `W/keys/${id}/pause`);
      const page = await open(member, '/settings/keys');
      await sees(row(page, 'Laptop'), 'only an owner can resume it');
      expect(await row(page, 'Laptop').getByRole('button').allInnerTexts()).toEqual(['Revoke']);
      await expectUsable(page);
    }, 60_000);

    it('is told who must approve their write, and can withdraw it', async () => {
      await connect(owner);
      await owner.ok('PUT', `${GITHUB}/approvers`, {
        people: [OWNER.email, member.account.email],
        not_caller: true,
      });
      await ask(member);
      const page = await open(member, '/inbox');
      await sees(card(page), 'another person must approve it');
      await sees(card(page), `It waits for one of: ${OWNER.email}`);
      expect(await card(page).getByRole('button').allInnerTexts()).toEqual(['Withdraw my request']);
      expect(await card(page).getByRole('checkbox').count()).toBe(0);
      await expectUsable(page);
      await press(page, 'Withdraw my request');
      await sees(page.getByRole('status'), 'Cancelled');
    }, 60_000);

    it("has no control over another's key, or over an Assistant that is an owner's to change", async () => {
      await makePersonal();
      await owner.newKey({ name: 'Theirs' });
      await member.newKey({ name: 'Laptop' });
      const page = await open(member, '/settings/keys');
      await press(row(page, 'Laptop'), 'Pause');
      await sees(row(page, 'Laptop'), 'Paused');
      expect(await row(page, 'Theirs').getByRole('button').count()).toBe(0);
      await go(page, '/assistants/github');
      await sees(page, 'Only an owner can replace or uninstall it');
      const owners = ['Uninstall', 'Pause', 'Make shared', 'Choose approvers'];
      expect((await buttons(page)).filter((name) => owners.includes(name))).toEqual([]);
    }, 60_000);
  });

  describe('an owner', () => {
    it('makes an account personal, and then sees only that something happened on it', async () => {
      await connect(owner);
      const page = await open(owner, '/assistants/github');
      await press(page, 'Make personal');
      await sees(dialog(page), 'The shared connection or saved value ends now.');
      await expectUsable(page);
      await press(dialog(page), 'Make personal');
      await sees(page, 'Your GitHub account');
      await sees(page, 'Not connected');

      await connect(user);
      const waiting = await ask(user);
      await go(page, '/inbox');
      await sees(page, 'Nothing is waiting for you.');
      await user.respond(waiting, { value: true });
      await go(page, '/activity');
      await follow(page, 'github/create-issue');
      await sees(page, 'This is on another person’s own account');
      await sees(page, 'POST api.github.com/repos/acme/widgets/issues');
      expect(await page.locator('main').innerText()).not.toMatch(new RegExp(`private matter|${user.id}`));
      await expectUsable(page);
      await go(page, '/settings/connections');
      await sees(row(page, user.account.email), 'Personal');
      await expectUsable(page);
    }, 120_000);

    it('tells keys of one name apart by their owners, and cancels what waits on a personal account', async () => {
      await makePersonal();
      for (const person of [member, user]) await connect(person).then(() => ask(person));
      const page = await open(owner, '/activity');
      await shown(row(page, `Laptop · ${member.account.email}`));
      await page.getByRole('combobox', { name: 'Asked by' }).click();
      await page.getByRole('option', { name: `Laptop (${user.account.email})` }).click();
      await row(page, member.account.email).waitFor({ state: 'detached' });
      await follow(page, 'github/create-issue');
      await sees(page, `Laptop (agent) · ${user.account.email}`);
      await press(page, 'Stop');
      await press(dialog(page), 'Stop');
      await sees(page.getByRole('status'), 'Cancelled');
    }, 60_000);

    it('is told on removing a person what is still to revoke, and where nobody can approve', async () => {
      await makePersonal();
      await connect(user);
      await owner.ok('PUT', `${GITHUB}/approvers`, { people: [user.account.email], not_caller: false });
      const page = await open(owner, '/settings/people');
      await press(row(page, user.account.email), 'Remove');
      await press(dialog(page), 'Remove');
      await sees(page.getByRole('group', { name: 'Still to revoke' }), 'github/github');
      await sees(page, 'They were the last approver');
      await expectUsable(page);
      await page.getByRole('link', { name: 'github', exact: true }).click();
      await sees(page, 'Everyone who was named has left.');
    }, 60_000);

    it('names approvers, and is warned where nobody could approve', async () => {
      await connect(owner);
      const page = await open(owner, '/assistants/github');
      await press(page, 'Choose approvers');
      await page.getByLabel('Nobody may approve what they').check();
      await dialog(page).getByRole('combobox').fill(user.account.email.slice(0, 8));
      await page.getByRole('option', { name: user.account.email }).click();
      await sees(dialog(page), 'Nobody could approve some writes');
      await expectAccessible(page);
      await press(dialog(page), 'Save');
      await sees(page, 'Another person must approve it');
      expect((await owner.ok('GET', GITHUB)).approvers).toEqual({
        people: [user.account.email],
        not_caller: true,
      });

      await ask(member);
      await go(page, '/inbox');
      await sees(card(page), `It waits for one of: ${user.account.email}`);
      expect(await card(page).getByRole('button').allInnerTexts()).toEqual(['Cancel this request']);
      const approver = await open(user, '/inbox');
      await press(approver, 'Approve');
      await sees(approver.getByRole('status'), 'Succeeded');
    }, 120_000);

    it('installs an Assistant again, under an id that is free', async () => {
      await connect(owner);
      const page = await open(owner, '/install');
      await press(page.getByRole('article', { name: 'GitHub' }), 'Review');
      await press(page, 'Install again');
      await dialog(page).getByLabel('ID').fill('github');
      await press(dialog(page), 'Review');
      await sees(dialog(page), 'installed under this ID already');
      await dialog(page).getByLabel('ID').fill('github-oss');
      await press(dialog(page), 'Review');
      await sees(page, 'GitHub (github-oss)');
      await press(page, 'Install');
      await sees(page, 'Not connected');
      expect(await page.getByRole('link', { name: 'Upgrade' }).getAttribute('href')).toMatch(
        /\?as=github-oss$/,
      );
      expect((await owner.ok('GET', GITHUB)).integrations[0].state).toBe('connected');
    }, 60_000);

    it('makes service and audit keys, which do not count as having no owner', async () => {
      const page = await open(owner, '/settings/keys');
      for (const kind of ['Service key', 'Audit key']) {
        await press(page, 'Make a key');
        await dialog(page).getByRole('textbox', { name: 'Name' }).fill(`Our ${kind}`);
        await dialog(page).getByRole('radio', { name: kind }).check();
        if (kind === 'Service key') await dialog(page).getByRole('radio', { name: 'Every Action' }).check();
        await expectAccessible(page);
        await press(dialog(page), 'Make a key');
        await press(page, 'Done');
        await shown(row(page, `Our ${kind}`).getByText(kind, { exact: true }));
      }
      expect((await owner.ok('GET', 'W/keys')).items).toMatchObject([
        { service: true, audit: false },
        { service: true, audit: true },
      ]);
      expect(await row(page, 'No owner').count()).toBe(0);
      await expectUsable(page);
    }, 60_000);

    it('invites users by default, and on removing a person sees the shared accounts that they connected', async () => {
      await connect(member);
      const page = await open(owner, '/settings/people');
      await press(page, 'Invite');
      await press(page, 'Make a link');
      await press(page, 'Done');
      expect((await owner.ok('GET', 'W/invitations')).items).toMatchObject([{ role: 'user' }]);
      await press(row(page, member.account.email), 'Remove');
      await sees(dialog(page), 'github/github');
      await expectAccessible(page);
      await press(dialog(page), 'Remove');
      await sees(page.getByRole('alert').filter({ hasText: 'was removed' }), 'github/github');
      await expectUsable(page);
    }, 60_000);

    it('pauses in one step, and revokes every token with one confirmation', async () => {
      await connect(owner);
      await ask(member);
      const page = await open(owner, '');
      await follow(page, 'Pause or revoke');
      await press(page, 'Pause the workspace');
      await sees(page, 'This workspace is paused');
      await expectUsable(page);
      const other = await open(member, '/inbox');
      await sees(other, 'An owner can resume it.');
      await sees(card(other), 'this can only be denied');
      expect(await buttons(other)).not.toContain('Approve');

      await press(page.getByRole('alert'), 'Resume the workspace');
      await page.getByText('This workspace is paused').waitFor({ state: 'detached' });
      await press(row(page, 'GitHub'), 'Pause');
      await sees(row(page, 'GitHub'), 'Paused');
      await press(page, 'Revoke every token');
      await press(dialog(page), 'Revoke every token');
      await sees(page, 'Connections ended: 1. Stored Inputs forgotten: 0. Keys revoked: 1.');
      await sees(page.getByRole('group', { name: 'Still to revoke' }), 'github/github');
      await sees(page, 'Revoke the GitHub token that github had');
      await go(page, '');
      await sees(page, 'GitHub is paused');
      await expectAccessible(await open(owner, '/incident', 'ar'));
    }, 120_000);

    it('renames a workspace, and deletes it only once its id is typed', async () => {
      const page = await open(owner, '/settings/workspaces');
      await press(page, 'Rename');
      await dialog(page).getByLabel('Name').fill('Marketing');
      await press(dialog(page), 'Rename');
      await press(row(page, 'Marketing'), 'Delete');
      await dialog(page).getByRole('textbox').fill('Marketing');
      await press(dialog(page), 'Delete');
      await sees(dialog(page), 'That is not its ID.');
      await dialog(page).getByRole('textbox').fill(owner.workspace);
      await press(dialog(page), 'Delete');
      await sees(page, 'Workspace: Default');
      expect((await owner.send('GET', 'W/keys')).status).toBe(404);
    }, 60_000);

    it('finds one of a thousand people and keys, and no page reads them all', async () => {
      await world.sql(
        `WITH made AS (INSERT INTO people (id, email, password_hash)
           SELECT gen_random_uuid(), format('staff-%s@example.com', n), '' FROM generate_series(1000, 1999) n RETURNING id, email),
         joined AS (INSERT INTO memberships (workspace_id, person_id, role) SELECT $1, id, 'user' FROM made)
         INSERT INTO agent_keys (id, workspace_id, owner_id, name, key_hash, actions, rate_limit)
         SELECT gen_random_uuid(), $1, id, 'Laptop', md5(email), '{}', 600 FROM made`,
        [owner.workspace],
      );
      const page = await open(owner, '/blank');
      const unbounded: string[] = [];
      page.on('request', (request) => {
        const { pathname, searchParams } = new URL(request.url());
        if (/\/(people|keys|connections|revocations)$/.test(pathname) && !searchParams.has('limit'))
          unbounded.push(request.url());
      });
      for (const path of [
        '',
        '/assistants/github',
        '/settings/rules',
        '/settings/connections',
        '/activity/audit',
      ])
        await go(page, path);
      await page.getByRole('combobox', { name: 'Done by' }).fill('staff-1987');
      await page.getByRole('option', { name: 'Laptop (staff-1987@example.com)' }).click();
      await sees(page, 'No events to show.');
      for (const tab of ['people', 'keys']) {
        await go(page, `/settings/${tab}`);
        await press(page, 'Show more');
        await shown(page.getByRole('listitem').nth(99));
        expect(await page.getByRole('listitem').count()).toBe(100);
        await page.getByLabel('Search').fill('staff-1987');
        await page.getByRole('listitem').nth(1).waitFor({ state: 'detached' });
        await shown(row(page, 'staff-1987@example.com'));
      }
      expect(unbounded).toEqual([]);
    }, 120_000);
  });
});
