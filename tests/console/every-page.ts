import { beforeAll, describe, expect, it } from '@jest/globals';
import type { Route } from 'playwright-core';
import { until } from '../support/processes.js';
import {
  DESKTOP,
  enter,
  expectAccessible,
  faults,
  newTab,
  PHONE,
  press,
  sees,
  settled,
  visit,
} from './browser.js';
import { askToWrite, browser, call, page, world, WRITE } from './installation.js';

export function everyPage() {
  it('says that it is loading or has failed, and recovers', async () => {
    const held: Route[] = [];
    await page.route('**/assistants', (route) => void held.push(route));
    await page.goto('/w/default/assistants/');
    await page.getByRole('main').getByRole('status', { name: 'Loading' }).waitFor();
    await expectAccessible(page);
    // It tries twice before it says so.
    for (let tries = 0; tries < 2; tries++) await (await until(() => held.shift())).abort();
    await sees(page, 'The server does not answer.');
    await expectAccessible(page);
    await page.unrouteAll();
    await press(page, 'Try again');
    await sees(page, 'Reads your zones');
  });

  it('forbids framing, hides its cookie from scripts, and notices an inline style', async () => {
    const policy = (await page.goto('/w/default'))!.headers()['content-security-policy'];
    expect(policy).toContain("frame-ancestors 'none'");
    expect(policy).not.toContain('unsafe');
    expect(await page.context().cookies(world.platform.url)).toEqual([
      expect.objectContaining({ httpOnly: true, sameSite: expect.stringMatching(/Lax|Strict/) }),
    ]);
    // The control for every other test's check that the policy refused nothing.
    await page.evaluate('document.head.insertAdjacentHTML("beforeend", "<style>a{color:red}</style>")');
    expect(await until(() => faults.pop())).toContain('inline style');
  });

  describe('passes axe', () => {
    let paths: string[];

    beforeAll(async () => {
      await world.connect('writer');
      const [ended] = (await world.owner.ok('GET', 'W/operations?action=create-dns-record')).items;
      const uncertain = await call('unasked', WRITE, 'raise');
      const waiting = await askToWrite();
      await call('stored');
      const { digest } = await world.owner.ok('GET', 'W/assistants/cloudflare');
      paths = [
        ...['', '/inbox', '/assistants', '/install', `/install?digest=${digest}`, '/assistants/cloudflare'],
        ...['/assistants/writer/connect/cloudflare', '/activity', '/activity/audit', '/assistants/missing'],
        ...[waiting, uncertain, ended].map(({ id }) => `/operations/${id}`),
        ...['keys', 'people', 'security', 'stored-inputs', 'providers', 'workspaces'].map(
          (tab) => `/settings/${tab}`,
        ),
      ];
    });

    it.each([
      ['light', 'en-US', 'light', DESKTOP, 'ltr'],
      ['dark', 'en-US', 'dark', DESKTOP, 'ltr'],
      ['Arabic, on a phone', 'ar', 'light', PHONE, 'rtl'],
    ] as const)(
      'in %s',
      async (_name, locale, colorScheme, viewport, direction) => {
        const tab = await newTab(browser, world, locale);
        await tab.emulateMedia({ colorScheme });
        await tab.setViewportSize(viewport);
        await tab.goto('/');
        await tab.locator('[name=email]').waitFor();
        const root = tab.locator('html');
        expect(await root.getAttribute('dir')).toBe(direction);
        expect(await root.getAttribute('data-mantine-color-scheme')).toBe(colorScheme);
        await expectAccessible(tab);
        await enter(tab);
        await tab.getByRole('navigation').waitFor();
        for (const path of paths) {
          await visit(tab, path);
          await settled(tab);
          await expectAccessible(tab);
        }
        await visit(tab, '/assistants/cloudflare');
        await tab
          .getByRole('listitem')
          .filter({ hasText: /^create-dns-record/ })
          .getByRole('button')
          .click();
        await tab.getByRole('dialog').waitFor();
        await expectAccessible(tab);
        await tab.close();
      },
      120_000,
    );
  });
}
