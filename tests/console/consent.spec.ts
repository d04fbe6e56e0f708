import { expect, it } from '@jest/globals';
import { chromium } from 'playwright-core';
import { project } from '../support/client.js';
import { CHROMIUM, withChromium } from '../support/needs.js';
import { OWNER, useWorld } from '../support/world.js';

withChromium('in a real browser', () => {
  const world = useWorld();

  it('a person signs in, consents at the provider and comes back connected', async () => {
    await world.install(await project('probe'));
    const connection = async () => (await world.owner.ok('GET', 'W/assistants/probe')).integrations[0];
    const browser = await chromium.launch({
      executablePath: CHROMIUM,
      proxy: { server: world.standIn.proxyUrl, bypass: 'localhost' },
    });
    try {
      const page = await browser.newPage({ ignoreHTTPSErrors: true });
      await page.goto((await connection()).connect_url);
      await page.getByLabel('Email').fill(OWNER.email);
      await page.getByLabel('Password').fill(OWNER.password);
      await page.getByRole('button', { name: 'Sign in' }).click();
      await page.getByRole('button', { name: 'Continue' }).click();
      await page.getByRole('button', { name: 'Allow' }).click();
      await page.getByText('Connected.').waitFor();
    } finally {
      await browser.close();
    }
    expect((await connection()).state).toBe('connected');
  });
});
