import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from '@jest/globals';
import { project } from '../support/client.js';
import { useFolders } from '../support/terminal.js';
import { OWNER } from '../support/world.js';
import { enter, expectAccessible, follow, newTab, press, sees, visit } from './browser.js';
import { browser, call, dialog, ends, page, row, world, WRITE } from './installation.js';

export function managing() {
  const folderOf = useFolders();

  it("tries an Action from a form made from the Action's schema", async () => {
    await visit(page, '/assistants/cloudflare');
    await press(row('list-zones'), 'Try');
    await page.getByLabel('Include name').check();
    await dialog().getByRole('textbox', { name: 'name', exact: true }).fill('example.com');
    await expectAccessible(page);
    await press(page, 'Run');
    await sees(page.locator('section', { hasText: 'Result' }), 'ns1.example.net');
    expect(world.standIn.requests.at(-1)!.query.get('name')).toBe('example.com');
  });

  it('leads from the inbox to an uncertain write, and settles it', async () => {
    const { id } = await call('unasked', WRITE, 'raise');
    await visit(page, '/inbox');
    await follow(page, 'Check and settle them');
    await follow(page, 'writer/unasked');
    await sees(page, 'may or may not have happened');
    await press(page, 'It happened');
    await press(dialog(), 'It happened');
    await ends('Succeeded');
    expect((await world.agent.wait(id)).status).toBe('succeeded');
  });

  it('says why an upload is refused, and shows what an upgrade newly asks for', async () => {
    async function upload(edit: (manifest: string) => string) {
      const files = Object.entries(await project('writer', { 'shimpz.toml': edit, '.git/config': 'stray' }));
      const cwd = folderOf(Object.fromEntries(files.map(([path, data]) => [`my-assistant/${path}`, data])));
      // Packed with the very command that the page shows.
      await promisify(execFile)('sh', ['-c', await page.getByText('tar czf').innerText()], { cwd });
      await page.locator('[type=file]').setInputFiles(join(cwd, 'assistant.tgz'));
    }
    await visit(page, '/assistants/writer');
    await follow(page, 'Upgrade');
    await upload((text) => text.replace('1.0.0', 'next'));
    await sees(page.getByRole('alert'), /shimpz\.toml.*version/);
    await expectAccessible(page);
    await upload((text) =>
      text.replace('1.0.0', '1.1.0').replace('hosts = [', 'hosts = ["api.example.org", '),
    );
    await sees(page, 'This asks for more than the installed version, 1.0.0');
    const asks = page.locator('section', { hasText: 'What it newly asks for' });
    expect(await asks.locator('dd').allInnerTexts()).toEqual(['api.example.org']);
    await expectAccessible(page);
    await press(page, 'Install');
    await sees(row('1.1.0'), 'Installed');
  });

  it('invites a member, who cannot manage people, and whose access ends on removal', async () => {
    await visit(page, '/settings/people');
    await press(page, 'Invite');
    await press(page, 'Make a link');
    const member = await newTab(browser, world);
    await member.goto(await dialog().locator('code').innerText());
    await enter(member, { email: 'member@example.com', password: 'another long password' });
    await follow(member, 'Settings');
    await member.getByRole('tab', { name: 'People' }).click();
    await sees(member, OWNER.email);
    expect(await member.getByRole('main').getByRole('button').count()).toBe(0);

    await page.reload();
    await press(row('member@example.com'), 'Remove');
    await press(dialog(), 'Remove');
    await sees(member, /No access to this workspace|Sign in to Tokenward/);
    await member.close();
  });

  it('limits a key to some Actions, and revokes one', async () => {
    await visit(page, '/settings/keys');
    await press(page, 'Make a key');
    await dialog().getByLabel('Name').fill('Reader');
    await dialog().getByLabel('Actions').first().click();
    await page.getByRole('option', { name: 'cloudflare/list-zones' }).click();
    await dialog().getByLabel('Name').click();
    await press(dialog(), 'Make a key');
    await press(page, 'Done');
    await sees(row('Reader'), 'cloudflare/list-zones');
    await press(row('<b>Agent</b>'), 'Revoke');
    await press(dialog(), 'Revoke');
    await row('<b>Agent</b>').waitFor({ state: 'detached' });
  });

  it('makes a workspace, and keeps the chosen language', async () => {
    await visit(page, '/settings/workspaces');
    await press(page, 'Make a workspace');
    await dialog().getByLabel('Name').fill('Staging');
    await dialog().getByLabel('ID').fill('staging');
    await press(dialog(), 'Make a workspace');
    await follow(page, 'Staging');
    await sees(page, 'Workspace: Staging');

    await press(page, 'Language');
    await page.getByRole('menuitem', { name: 'العربية' }).click();
    await page.locator('html[dir=rtl]').waitFor();
    await page.reload();
    await page.locator('html[lang=ar] header [aria-haspopup=menu]').first().click();
    await page.getByRole('menuitem', { name: 'English' }).click();
    await sees(page, 'Workspace: Staging');
  });
}
