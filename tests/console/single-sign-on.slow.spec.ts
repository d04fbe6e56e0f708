import { afterAll, afterEach, beforeAll, expect, it } from '@jest/globals';
import type { Browser, Page } from 'playwright-core';
import { project } from '../support/client.js';
import { withChromium } from '../support/needs.js';
import { OpenIdProvider } from '../support/openid-provider.js';
import { OWNER, World } from '../support/world.js';
import {
  addAuthenticator,
  enter,
  expectAccessible,
  faults,
  launch,
  newTab,
  press,
  sees,
  shown,
  signOut,
  visit,
} from './browser.js';

withChromium('single sign-on, by https and through the proxy', () => {
  const [world, provider] = [new World(), new OpenIdProvider()];
  let browser: Browser;
  let page: Page;

  beforeAll(async () => {
    await world.start(await provider.listen('other.example.com'));
    provider.serve(world.platform.url, world.standIn);
    await world.installWriter();
    await world.install(await project('planner'));
    await world.connect('planner');
    browser = await launch(world);
    page = await newTab(browser, world);
    await addAuthenticator(page);
  }, 240_000);
  afterAll(async () => {
    await browser?.close();
    provider.close();
    await world.close();
  });
  afterEach(() => expect(faults.splice(0)).toEqual([]));

  async function atProvider(tab: Page, account: string) {
    await (await shown(tab.locator('[name=account]'))).fill(account);
    await tab.getByRole('button').click({ noWaitAfter: true });
  }

  async function inWindow(tab: Page, button: string, account: string) {
    const [popup] = await Promise.all([tab.context().waitForEvent('page'), press(tab, button)]);
    await Promise.all([popup.waitForEvent('close'), atProvider(popup, account)]);
  }

  const record = (name: string) => ({
    call: world.dnsWrite,
    body: JSON.stringify({ type: 'A', name: `${name}.example.com`, content: '192.0.2.7' }),
  });
  const plan = (...names: string[]) =>
    world.agent.call('planner/dns', { program: JSON.stringify(names.map(record)) });

  it('takes an invitation, and later leads back to the page that was wanted', async () => {
    await page.goto((await world.owner.ok('POST', 'W/invitations', { role: 'member' })).url);
    await press(page, 'Use your company account');
    await atProvider(page, 'member');
    await page.getByRole('navigation').waitFor();
    await signOut(page);
    await page.goto('/w/default/settings/security?from=mail');
    await expectAccessible(page);
    await press(page, 'Use your company account');
    await sees(page, 'in place of a password');
    expect(page.url()).toBe(`${world.platform.url}/w/default/settings/security?from=mail`);
  });

  it('approves a plan by a fresh sign-in, and keeps what was ticked', async () => {
    const { id } = await plan('kept', 'skipped');
    await visit(page, `/operations/${id}`);
    await (await shown(page.getByRole('article').getByRole('checkbox', { name: /skipped/ }))).uncheck();
    await inWindow(page, 'Sign in again and approve', 'member');
    expect((await world.until(id, 'succeeded')).writes).toMatchObject([
      { state: 'sent' },
      { state: 'skipped' },
    ]);
  });

  it('says why a format 1 Action cannot be answered', async () => {
    await visit(page, `/operations/${(await world.agent.call('writer/password', { calls: [] })).id}`);
    await press(page, 'Sign in again and approve');
    await sees(page, 'Someone who has one must answer.');
  });

  it('confirms a terminal', async () => {
    const { url, user_code, secret } = await world.anyone.ok('POST', '/v1/terminal-sign-ins', {
      stored: false,
    });
    await page.goto(url);
    await page.getByLabel('The code that your terminal shows').fill(user_code);
    await press(page, 'Continue');
    await sees(page, 'ten minutes of full access');
    await expectAccessible(page);
    await press(page, 'Allow');
    await inWindow(page, 'Sign in again', 'member');
    await sees(page, 'Go back to your terminal.');
    expect(
      (await world.anyone.ok('POST', '/v1/terminal-sign-ins/collection', { secret })).session.token,
    ).toMatch(/^tws_/);
  });

  it('enrols a passkey, which then approves, and is asked for at sign-in', async () => {
    await visit(page, '/settings/security');
    await press(page, 'Add a passkey');
    await press(page, 'Continue');
    await inWindow(page, 'Sign in again', 'member');
    await page.getByRole('dialog').getByLabel('Name').fill('Laptop');
    await page.keyboard.press('Enter');
    await sees(page.getByRole('listitem'), 'Laptop');

    const { id } = await plan('by-passkey');
    await signOut(page);
    await page.goto(`/w/default/operations/${id}`);
    await press(page, 'Use your company account');
    await press(page, 'Use a passkey');
    await press(page, 'Approve with a passkey');
    await world.until(id, 'succeeded');
  });

  it('offers another account after a refusal, and then leads to the page that was wanted', async () => {
    await world.owner.ok('PUT', 'W/domains', { domains: ['second.example'] });
    provider.claims.set('colleague', { email: 'colleague@second.example' });
    const tab = await newTab(browser, world);
    await tab.goto('/w/default/settings/security');
    await press(tab, 'Use your company account');
    await atProvider(tab, 'stranger');
    await sees(tab, 'No workspace here admits');
    await expectAccessible(tab);
    await press(tab, 'Use another account');
    await atProvider(tab, 'colleague');
    await sees(tab, 'in place of a password');

    await tab.goto('/w/elsewhere');
    await press(tab, 'Sign out');
    await press(tab, 'Use your company account');
    await shown(tab.locator('[name=account]'));
  });

  it('lets an owner who is no operator remove a domain, and offers no way to add one', async () => {
    await world.owner.ok('PUT', 'W/domains', { domains: ['first.example', 'second.example'] });
    const tab = await newTab(browser, world);
    await tab.goto('/w/default/settings/people');
    await enter(tab, (await world.newPerson('owner')).account);
    await sees(tab, 'Only an owner who is also an operator can add a domain.');
    await press(tab.getByRole('listitem').filter({ hasText: /^first\.example/ }), 'Remove');
    await press(tab.getByRole('dialog'), 'Remove');
    await tab.getByRole('dialog').waitFor({ state: 'detached' });
    expect(await world.owner.ok('GET', 'W/domains')).toEqual({ domains: ['second.example'] });
    expect(await tab.getByRole('button', { name: 'Set domains' }).count()).toBe(0);
  });

  it('lets an owner name a domain, and switch their own account', async () => {
    const tab = await newTab(browser, world);
    await tab.goto('/w/default/settings/people');
    await enter(tab);
    await press(tab, 'Set domains');
    await tab.locator('[name=domains]').fill('@Corp.example');
    await press(tab, 'Done');
    await sees(tab.getByRole('main'), /^corp\.example$/);
    await visit(tab, '/settings/security');
    await press(tab, 'Switch to single sign-on');
    await tab.locator('[name=password]').fill(OWNER.password);
    await inWindow(tab, 'Continue', 'owner');
    await tab.getByRole('button', { name: 'Change password' }).waitFor({ state: 'detached' });
    await sees(tab, 'in place of a password');
    expect(await world.anyone.refusal('POST', '/v1/sessions', OWNER)).toBe('401 wrong_credentials');
  });
});
