import { expect } from '@jest/globals';
import axe from 'axe-core';
import { type Browser, chromium, type Locator, type Page } from 'playwright-core';
import { CHROMIUM } from '../support/needs.js';
import { OWNER, type World } from '../support/world.js';

export const DESKTOP = { width: 1100, height: 760 };
export const PHONE = { width: 360, height: 740 };

/** Every page error and every refusal by the content security policy, in any tab. */
export const faults: string[] = [];

export const launch = (world: World) =>
  chromium.launch({
    executablePath: CHROMIUM,
    proxy: { server: world.standIn.proxyUrl, bypass: 'localhost' },
  });

/** A tab with cookies of its own. */
export async function newTab(browser: Browser, world: World, locale = 'en-US'): Promise<Page> {
  const page = await browser.newPage({
    baseURL: world.platform.url,
    locale,
    viewport: DESKTOP,
    reducedMotion: 'reduce',
    // The stand-in's certificate.
    ignoreHTTPSErrors: true,
  });
  page.setDefaultTimeout(15_000);
  page.on('pageerror', (error) => faults.push(`${page.url()}: ${error.message}`));
  page.on('console', (message) => {
    if (message.text().includes('Content Security Policy')) faults.push(`${page.url()}: ${message.text()}`);
  });
  return page;
}

export const press = (within: Page | Locator, name: string) =>
  within.getByRole('button', { name, exact: true }).click();

export const follow = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole('link', { name }).click();

export const sees = (within: Page | Locator, text: string | RegExp) =>
  within.getByText(text).first().waitFor();

export async function enter(page: Page, { email, password } = OWNER) {
  await page.locator('[name=email]').fill(email);
  await page.locator('[name=password]').fill(password);
  await page.keyboard.press('Enter');
}

/** Goes to a page of the first workspace as a link would, without loading the document again. */
export const visit = (page: Page, path: string) =>
  page.evaluate(`history.pushState(null, '', ${JSON.stringify(`/w/default${path}`)})`);

export async function settled(page: Page) {
  await page.locator('h1').waitFor();
  await page.locator('.mantine-Skeleton-root').first().waitFor({ state: 'detached' });
}

/** Expects no serious finding by axe, and nothing wider than the window. */
export async function expectAccessible(page: Page) {
  // The debugger evaluates these, so the page's own policy stays on.
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  await page.evaluate(
    'Promise.allSettled(document.getAnimations().filter((a) => a instanceof CSSTransition).map((a) => a.finished))',
  );
  const violations = await page.evaluate<axe.Result[]>(
    'axe.run({ resultTypes: ["violations"], preload: false }).then(({ violations }) => violations)',
  );
  const findings = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
  if (await page.evaluate('document.documentElement.scrollWidth > innerWidth'))
    findings.push('The page scrolls sideways.');
  expect(findings.map((finding) => `${page.url()}: ${finding}`)).toEqual([]);
}

/** Gives the tab an authenticator that verifies its user and always consents. */
export async function addAuthenticator(page: Page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('WebAuthn.enable');
  await devtools.send('WebAuthn.addVirtualAuthenticator', {
    options: {
      protocol: 'ctap2',
      transport: 'internal',
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
}
