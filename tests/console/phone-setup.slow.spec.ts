import { describe, expect, it } from '@jest/globals';
import { unzipSync, zipSync } from 'fflate';
import { Client, type Files, project } from '../support/client.js';
import { withChromium } from '../support/needs.js';
import { until } from '../support/processes.js';
import { useFolders } from '../support/terminal.js';
import { OWNER, useOwnWorld } from '../support/world.js';
import {
  addAuthenticator,
  enter,
  expectAccessible,
  expectInViewWithFocus,
  expectTouchable,
  follow,
  press,
  sees,
  settled,
  shown,
  signOut,
  tokenOf,
} from './browser.js';
import { dialog, row, usePhones } from './phones.js';

withChromium('setting up, on a phone with a slow link', () => {
  const world = useOwnWorld();
  const open = usePhones(world);
  const folderOf = useFolders();

  describe('a key', () => {
    async function begin() {
      const owner = await world.newWorkspace();
      await world.install(await project('writer'), owner);
      const page = await open(owner, '/settings/keys');
      await press(page, 'Make a key');
      await dialog(page).locator('[name=name]').fill('Laptop');
      const keys = async () => (await owner.ok('GET', 'W/keys')).items;
      return { page, keys, actions: page.getByRole('combobox', { name: 'Actions' }) };
    }

    it('reaches every Action only by choice, and otherwise what was typed', async () => {
      const { page, keys, actions } = await begin();
      await page.keyboard.press('Enter');
      await expectInViewWithFocus(page.getByLabel('Only the Actions that I name'));
      await page.getByLabel('Only the Actions that I name').check();
      await actions.press('Enter');
      await sees(dialog(page), 'Name at least one Action.');
      expect(await keys()).toEqual([]);

      await actions.fill('writer/look');
      await actions.press('Enter');
      await actions.fill('Writer/peek ');
      await page.getByLabel('Operations a minute').fill('1e3');
      await expectTouchable(page);
      await press(dialog(page), 'Make a key');
      await sees(dialog(page), 'Enter a whole number');
      await page.getByLabel('Operations a minute').fill('50');
      await press(dialog(page), 'Make a key');
      await sees(dialog(page).locator('dd'), 'writer/look, writer/peek');
      expect(await keys()).toMatchObject([{ actions: ['writer/look', 'writer/peek'], rate_limit: 50 }]);
    });

    it('is questioned for a pattern that matches nothing, and refused a name of spaces', async () => {
      const { page, keys, actions } = await begin();
      await page.getByLabel('Only the Actions that I name').check();
      await actions.fill('writr/*');
      await press(dialog(page), 'Make a key');
      await expectInViewWithFocus(page.getByRole('alert').filter({ hasText: 'matches writr/*' }));
      await expectAccessible(page);
      await page.getByRole('checkbox', { name: 'Keep it' }).check();
      await dialog(page).locator('[name=name]').fill('   ');
      await press(dialog(page), 'Make a key');
      await sees(dialog(page), 'name must not be empty.');
      await expectInViewWithFocus(dialog(page).locator('[name=name]'));
      expect(await keys()).toEqual([]);
      await page.keyboard.type('Later\n');
      await sees(dialog(page), 'No Action that is installed now');
    });

    it('is told from another of its name, and is marked once it has expired', async () => {
      const owner = await world.newWorkspace();
      const colleague = await world.newPerson('member', owner);
      await owner.newKey({ name: 'Laptop' });
      await (await colleague.newKey({ name: 'Laptop' })).ok('GET', 'W/actions');
      await world.sql(`UPDATE agent_keys SET expires_at = '2020-01-01' WHERE owner_id = $1`, [colleague.id]);
      const page = await open(owner, '/settings/keys');
      await sees(row(page, colleague.account.email), 'Expired');
      expect(await row(page, colleague.account.email).locator('time').count()).toBe(3);
      await sees(row(page, OWNER.email), 'No use is recorded');
      expect(await row(page, OWNER.email).getByText('Expired').count()).toBe(0);
    });
  });

  describe('an upload', () => {
    const zipped = (files: Files) => ({
      name: 'writer.zip',
      mimeType: 'application/zip',
      buffer: Buffer.from(
        zipSync(
          Object.fromEntries(
            Object.entries(files).map(([path, data]) => [`writer/${path}`, Buffer.from(data)]),
          ),
        ),
      ),
    });

    it("of a zip shows its error in view, and its review shows admission's warnings", async () => {
      const page = await open(await world.newWorkspace(), '/install');
      await settled(page);
      const upload = async (edits: Parameters<typeof project>[1]) =>
        page.locator('[type=file][accept]').setInputFiles(zipped(await project('writer', edits)));
      await upload({ 'shimpz.toml': (text) => text.replace('1.0.0', 'next') });
      await expectInViewWithFocus(page.getByRole('alert').filter({ hasText: /shimpz\.toml.*version/ }));
      await upload({});
      await sees(page.getByRole('alert').filter({ hasText: 'admitted with warnings' }), 'actions/unasked.ts');
    });

    it('of a folder sends no hidden file, and nothing at all of the wrong folder', async () => {
      const owner = await world.newWorkspace();
      const page = await open(owner, '/install');
      const input = page.locator('[webkitdirectory]');
      const stray = { '.env': 'TOKEN=1', '.git/config': 'x', 'node_modules/a/index.js': 'x' };
      await input.setInputFiles(folderOf({ 'diary.txt': 'private' }));
      await expectInViewWithFocus(page.getByRole('alert').filter({ hasText: 'has no shimpz.toml' }));

      const files = await project('writer');
      const sent = page.waitForRequest((request) => request.method() === 'POST');
      await page.route('**/reviews', (route) => route.continue());
      await input.setInputFiles(folderOf({ ...files, ...stray }));
      expect(Object.keys(unzipSync((await sent).postDataBuffer()!)).sort()).toEqual(
        Object.keys(files).sort(),
      );
      await press(page, 'Install');
      await sees(page, 'Uninstall');
      const { digest } = await world.install(files, await world.newWorkspace());
      expect((await owner.ok('GET', 'W/assistants/writer')).digest).toBe(digest);
    });
  });

  describe('no dead end', () => {
    it('follows a used invitation', async () => {
      const { url } = await world.owner.ok('POST', 'W/invitations', { role: 'member' });
      const account = { email: 'once@example.com', password: OWNER.password };
      await world.anyone.ok('POST', '/v1/invitations/acceptance', { token: url.split('#')[1], ...account });
      const page = await open(undefined, url);
      await sees(page, 'This link no longer works');
      await expectAccessible(page);
      await follow(page, 'Sign in');
      await enter(page, { ...account, email: 'Once@Example.com ' });
      await sees(page, 'Workspace: Default');
    });

    it("follows signing in on another workspace's page", async () => {
      const { account, workspace } = await world.newPerson('member', await world.newWorkspace());
      const page = await open(undefined, '/w/default/inbox');
      await enter(page, account);
      await sees(page, 'No access to this workspace');
      await follow(page, `Open ${workspace}`);
      await sees(page, `Workspace: ${workspace}`);
    });

    it('follows Back after Uninstall', async () => {
      const owner = await world.newWorkspace();
      await world.install(await project('writer'), owner);
      const page = await open(owner, '/assistants/writer');
      await press(page, 'Uninstall');
      await press(dialog(page), 'Uninstall');
      await sees(page, 'No Assistant is installed yet.');
      await page.goBack();
      await sees(page, 'This Assistant is not installed');
      expect(await page.getByRole('main').getByRole('button').count()).toBe(0);
      await follow(page, 'See the Assistants');
      await sees(page, 'No Assistant is installed yet.');
    });
  });

  describe('a failure is shown', () => {
    it('of signing out while offline, until the server has ended the session', async () => {
      const page = await open(await world.signIn(OWNER), '');
      await settled(page);
      const session = new Client(world.platform.url, (await tokenOf(page))!);
      await page.route('**/v1/sessions/current', (route) => route.abort('internetdisconnected'));
      await signOut(page);
      const warning = page.getByRole('alert').filter({ hasText: 'the server has not ended the session' });
      await expectInViewWithFocus(warning);
      expect([await tokenOf(page), (await session.send('GET', '/v1/me')).status]).toEqual([null, 200]);
      await page.unrouteAll();
      await press(page, 'Try again');
      await until(async () => (await session.send('GET', '/v1/me')).status === 401);
      await warning.waitFor({ state: 'detached' });
    });

    it('of withdrawing an invitation that was just accepted', async () => {
      const owner = await world.newWorkspace();
      const token = (await owner.ok('POST', 'W/invitations', { role: 'member' })).url.split('#')[1];
      const page = await open(owner, '/settings/people');
      await press(page, 'Withdraw');
      const account = { email: 'quick@example.com', password: OWNER.password };
      await world.anyone.ok('POST', '/v1/invitations/acceptance', { token, ...account });
      await press(dialog(page), 'Withdraw');
      await shown(row(page, account.email));
      await expectInViewWithFocus(page.getByRole('alert').filter({ hasText: 'already accepted' }));
    });

    it('of adding a passkey twice, or at an IP address', async () => {
      const person = await world.newPerson();
      const page = await open(person, '/settings/security');
      await addAuthenticator(page);
      async function add(isSecond: boolean) {
        await press(page, 'Add a passkey');
        await dialog(page).locator('[name=password]').fill(OWNER.password);
        await press(dialog(page), 'Continue');
        if (isSecond) await press(page, 'Use a passkey');
        await dialog(page).getByLabel('Name').fill('Phone');
        await press(page, 'Create the passkey');
      }
      await add(false);
      await shown(row(page, 'Phone'));
      await add(true);
      await expectInViewWithFocus(page.getByRole('alert').filter({ hasText: 'already holds a passkey' }));

      await page.goto(`${world.platform.url.replace('localhost', '127.0.0.1')}/w/default/settings/security`);
      await enter(page, (await world.newPerson()).account);
      await add(false);
      await expectInViewWithFocus(page.getByRole('alert').filter({ hasText: 'do not work at this address' }));
    });

    it('of a language file, on a page that still works', async () => {
      const page = await open(world.owner, '');
      await settled(page);
      await page.route('**/assets/setup-*.js', (route) => route.abort());
      await press(page, 'Language');
      await page.getByRole('menuitem', { name: 'Deutsch' }).click();
      await sees(page.getByRole('alert'), 'The texts for Deutsch could not be loaded.');
      await page.reload();
      await sees(page, 'Workspace: Default');
      await sees(page.getByRole('alert'), 'The texts for Deutsch could not be loaded.');
      await page.unrouteAll();
      await press(page, 'Try again');
      await sees(page, 'Übersicht');
    });
  });

  it('a role changes only once that is confirmed', async () => {
    const owner = await world.newWorkspace();
    const person = await world.newPerson('owner', owner);
    const role = async () => (await person.ok('GET', '/v1/me')).workspaces[0].role;
    const page = await open(person, '/settings/people');
    await press(row(page, person.account.email), 'Change role');
    await dialog(page).getByRole('radio', { name: 'Member' }).check();
    await sees(dialog(page), 'only another owner can undo that');
    expect(await role()).toBe('owner');
    await press(dialog(page), 'Change role');
    await sees(row(page, person.account.email), /^Member$/);
    expect(await role()).toBe('member');
  });

  it('the checklist ticks only what was done', async () => {
    const owner = await world.newWorkspace();
    await world.install(await project('typed'), owner);
    const page = await open(owner, '');
    await sees(row(page, 'Connect it to your account'), 'Not needed yet');
    const ticked = page.getByRole('listitem').filter({ has: page.getByRole('img', { name: 'Done' }) });
    expect(await ticked.allInnerTexts()).toEqual([expect.stringContaining('Pick an Assistant')]);
  });

  it('an id keeps its direction in Arabic', async () => {
    const owner = await world.newWorkspace();
    await world.install(await project('writer'), owner);
    await owner.newKey({ actions: ['writer/*'] });
    const page = await open(owner, '/settings/keys', 'ar');
    const runsLeftToRight = async (within: string) =>
      (await sees(page.locator(within), 'writer/*')).evaluate((element) => {
        const text = document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode()!;
        const leftOf = (character: string) => {
          const range = new Range();
          range.setStart(text, text.textContent!.indexOf(character));
          range.setEnd(text, range.startOffset + 1);
          return range.getBoundingClientRect().left;
        };
        return leftOf('w') < leftOf('*');
      });
    expect(await runsLeftToRight('.rows')).toBe(true);
    await page.locator('section button').first().click();
    await page.locator('[value=some]').check();
    await page.getByRole('dialog').locator('.mantine-TagsInput-inputField').fill('writer/*');
    expect(await runsLeftToRight('[role=option]')).toBe(true);
    await page.keyboard.press('Enter');
    expect(await runsLeftToRight('.mantine-Pill-root')).toBe(true);
    await page.keyboard.type('no-writer/*');
    await page.locator('[name=name]').fill('Laptop');
    await page.keyboard.press('Enter');
    expect(await runsLeftToRight('[role=alert]')).toBe(true);
  });

  it.each(['ar', 'de', 'en', 'es', 'fr', 'ja', 'pt', 'zh'])('the tab bar fits in %s', async (language) => {
    const page = await open(world.owner, '', language);
    await shown(page.getByRole('navigation'));
    const misfits = await page.locator('nav a').evaluateAll((links) =>
      links.flatMap((link) => {
        const label = new Range();
        label.selectNode(link.childNodes[1]!);
        const { left, right } = label.getBoundingClientRect();
        const box = link.getBoundingClientRect();
        const inside = left >= Math.max(0, box.left) && right <= Math.min(screen.width, box.right);
        const lines = new Set([...label.getClientRects()].map(({ top }) => top)).size;
        return inside && lines <= link.textContent.split(' ').length ? [] : [link.textContent];
      }),
    );
    expect(misfits).toEqual([]);
  });
});
