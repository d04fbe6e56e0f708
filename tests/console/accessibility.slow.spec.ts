import { expect, it } from '@jest/globals';
import { withChromium } from '../support/needs.js';
import { OWNER } from '../support/world.js';
import { DESKTOP, enter, expectAccessible, newTab, PHONE, settled, visit } from './browser.js';
import {
  askToWrite,
  browser,
  call,
  useBrowser,
  useInstallation,
  useWorkspace,
  world,
  WRITE,
} from './installation.js';

process.env.SLOW = '1';

withChromium('every page passes axe', () => {
  useInstallation();
  useBrowser();
  useWorkspace();
  /** Puts something on every page, warnings included, and gives their paths. */
  async function fillPages() {
    const ended = (await world.owner.respond(await askToWrite(), { password: OWNER.password })).body;
    const uncertain = await call('unasked', WRITE, 'raise');
    const waiting = await askToWrite();
    await call('stored');
    await world.sql(`UPDATE assistants SET reviewed = false WHERE id = 'writer'`);
    await world.sql('UPDATE agent_keys SET owner_id = NULL');
    const { digest } = await world.owner.ok('GET', 'W/assistants/cloudflare');
    return [
      ...[
        '',
        '/inbox',
        '/incident',
        '/assistants',
        '/install',
        `/install?digest=${digest}`,
        '/assistants/cloudflare',
      ],
      ...['/assistants/writer/connect/cloudflare', '/activity', '/activity/audit', '/assistants/missing'],
      ...[waiting, uncertain, ended].map(({ id }) => `/operations/${id}`),
      ...[
        'keys',
        'connections',
        'people',
        'security',
        'rules',
        'notices',
        'stored-inputs',
        'providers',
        'workspaces',
        'operators',
      ].map((tab) => `/settings/${tab}`),
    ];
  }

  it.each([
    ['light', 'en-US', 'light', DESKTOP, 'ltr'],
    ['dark', 'en-US', 'dark', DESKTOP, 'ltr'],
    ['Arabic, on a phone', 'ar', 'light', PHONE, 'rtl'],
  ] as const)(
    'in %s',
    async (_name, locale, colorScheme, viewport, direction) => {
      const paths = await fillPages();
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
      await tab.context().close();
    },
    240_000,
  );
});
