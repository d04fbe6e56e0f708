import { readFile } from 'node:fs/promises';
import { expect, it } from '@jest/globals';
import { inRepo } from '../support/processes.js';
import { OWNER } from '../support/world.js';
import { addMember } from './accounts.js';
import { download, expectAccessible, follow, press, sees, shown, visit } from './browser.js';
import { arrive, dialog, guest, page, row, world } from './installation.js';

export function managing() {
  it('invites a member, who cannot manage people, and whose access ends on removal', async () => {
    await visit(page, '/settings/people');
    await press(page, 'Invite');
    await dialog().getByRole('radio', { name: 'Member' }).check();
    await press(page, 'Make a link');
    const account = { email: 'member@example.com', password: 'another long password' };
    await arrive(await dialog().locator('code').innerText(), account);
    await follow(guest, 'Settings');
    await guest.getByRole('tab', { name: 'People' }).click();
    await sees(guest, OWNER.email);
    expect(await guest.getByRole('main').getByRole('button').count()).toBe(0);

    await visit(page, '/blank');
    await visit(page, '/settings/people');
    await press(row(account.email), 'Remove');
    await sees(dialog(), 'their requests are cancelled, and their personal connections end.');
    await press(dialog(), 'Remove');
    await row(account.email).waitFor({ state: 'detached' });
    await visit(guest, '/settings/keys');
    await sees(guest, 'Sign in to Tokenward');
  });

  it('limits a key to some Actions, and revokes one', async () => {
    await visit(page, '/settings/keys');
    await press(page, 'Make a key');
    await dialog().getByRole('textbox', { name: 'Name' }).fill('Reader');
    await dialog().getByLabel('Only the Actions that I name').check();
    await dialog().getByRole('combobox', { name: 'Actions' }).click();
    await page.getByRole('option', { name: 'cloudflare/list-zones' }).click();
    await dialog().getByRole('textbox', { name: 'Name' }).click();
    await press(dialog(), 'Make a key');
    await press(page, 'Done');
    await sees(row('Reader'), 'cloudflare/list-zones');
    await press(row('Reader'), 'Revoke');
    await press(dialog(), 'Revoke');
    await row('Reader').waitFor({ state: 'detached' });
  });

  it("shows each key's owner, and tells only a workspace's owners of the keys that have none", async () => {
    await world.owner.newKey({ name: 'Owned' });
    await world.owner.newKey({ name: 'Orphan' });
    await world.sql(`UPDATE agent_keys SET owner_id = NULL WHERE name = 'Orphan'`);
    await arrive('/w/default/settings/keys', await addMember(world, 'onlooker'));
    await sees(row('Orphan', guest), 'No owner');
    await visit(guest, '');
    await sees(guest, 'Workspace: ');
    expect(await guest.getByText('with no owner').count()).toBe(0);

    await visit(page, '');
    await sees(page, 'Agent keys with no owner: 1');
    await expectAccessible(page);
    await follow(page, 'See the keys');
    await shown(row('Orphan'));
    expect(await row('Owned').count()).toBe(0);
    await page.getByLabel('Whose').selectOption('All');
    await sees(row('Owned'), OWNER.email);
    expect(await page.getByRole('listitem').getByText('No owner', { exact: true }).count()).toBe(1);
    await expectAccessible(page);
    await press(row('Orphan'), 'Revoke');
    await press(dialog(), 'Revoke');
    await row('Orphan').waitFor({ state: 'detached' });
    await visit(page, '');
    await sees(page, 'Workspace: ');
    expect(await page.getByText('with no owner').count()).toBe(0);
  });

  it("gives and takes the operator's role, but never the last", async () => {
    const account = await addMember(world, 'deputy');
    const operator = (email: string, tab = page) => row(new RegExp(`^${email}`), tab);
    await visit(page, '/settings/operators');
    await press(operator(OWNER.email), 'Remove');
    await press(dialog(), 'Remove');
    await sees(dialog(), 'Tokenward needs an operator.');
    await press(dialog(), 'Close');

    await press(page, 'Add an operator');
    await dialog().getByLabel('Email').fill('stranger@example.com');
    await page.keyboard.press('Enter');
    await sees(dialog(), 'Nobody in any workspace has this email.');
    await expectAccessible(page);
    await dialog().getByLabel('Email').fill(account.email);
    await page.keyboard.press('Enter');
    await shown(operator(account.email));

    await arrive('/w/default/settings/operators', account);
    await press(operator(account.email, guest), 'Remove');
    await press(dialog(guest), 'Remove');
    await sees(guest, 'Make a key');
    expect(await guest.getByRole('tab', { name: 'Operators' }).count()).toBe(0);
  });

  it("shows operators the installation's audit log, which verifies and exports", async () => {
    await world.anyone.send('POST', '/v1/sessions', { ...OWNER, password: 'not the password' });
    await visit(page, '/settings/operators');
    await sees(row('Sign-in refused'), `email: ${OWNER.email}`);
    await press(page, 'Verify');
    await sees(page, 'The chain is whole.');
    await expectAccessible(page);
    const { name, text } = await download(page, 'Export JSON Lines');
    expect(name).toBe('audit-installation.jsonl');
    expect(text).toContain('oauth_client.set');
    await sees(page, JSON.parse(text.trim().split('\n').at(-1)!).hash);
  });

  it('shows the version in the account menu', async () => {
    const { version } = JSON.parse(await readFile(inRepo('package.json'), 'utf8'));
    await press(page, 'Account');
    await sees(page.getByRole('menu'), `Version ${version}`);
    await expectAccessible(page);
    await page.keyboard.press('Escape');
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
    await shown(page.locator('html[dir=rtl]'));
    await page.reload();
    await page.locator('html[lang=ar] header [aria-haspopup=menu]').first().click();
    await page.getByRole('menuitem', { name: 'English' }).click();
    await sees(page, 'Workspace: Staging');
  });
}
