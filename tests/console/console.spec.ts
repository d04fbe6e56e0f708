import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { describe, expect, it } from '@jest/globals';
import { withChromium } from '../support/needs.js';
import { inRepo } from '../support/processes.js';
import { OWNER } from '../support/world.js';
import { enter, press, sees, visit } from './browser.js';
import { everyPage } from './every-page.js';
import { firstRun } from './first-run.js';
import { dialog, page, useBrowser, useInstallation, world } from './installation.js';
import { managing } from './managing.js';
import { requests } from './requests.js';

useInstallation();

it("the console's API types are those of the live /openapi.json", async () => {
  const generate = ['exec', '--no', '--', 'openapi-typescript', `${world.platform.url}/openapi.json`];
  const { stdout } = await promisify(execFile)('npm', generate, { cwd: inRepo('apps/console') });
  const kept = await readFile(inRepo('apps/console/src/api/generated/schema.d.ts'), 'utf8');
  // To mend it: `npm start`, then `npm run api-types -w apps/console`.
  expect(kept.split('\n')).toEqual(stdout.split('\n'));
});

// One installation, from its first run on: each test starts where the one before it ended.
withChromium('the console, in a real browser', () => {
  useBrowser();
  describe('the first run', firstRun);
  describe('a request', requests);
  describe('managing a workspace', managing);
  describe('every page', everyPage);

  it('changes the password, and signs out', async () => {
    const password = 'a new and longer password';
    await visit(page, '/settings/security');
    await press(page, 'Change password');
    await page.getByLabel('Current password').fill(OWNER.password);
    await page.getByLabel('New password').fill(password);
    await press(dialog(), 'Change password');
    await sees(page, 'Your password is changed');
    await press(page, 'Account');
    await page.getByRole('menuitem', { name: 'Sign out' }).click();
    await sees(page, 'Sign in to Tokenward');
    await enter(page, { ...OWNER, password });
    await sees(page, 'Authenticator app');
  });
});
