import { describe } from '@jest/globals';
import { withChromium } from '../support/needs.js';
import { apiContract } from './api-contract.js';
import { assistants } from './assistants.js';
import { audit } from './audit.js';
import { consent } from './consent.js';
import { factors } from './factors.js';
import { firstRun } from './first-run.js';
import { useBrowser, useInstallation, useWorkspace } from './installation.js';
import { managing } from './managing.js';
import { pages } from './pages.js';
import { plans } from './plans.js';
import { requests } from './requests.js';
import { sessions } from './sessions.js';
import { trying } from './trying.js';

useInstallation();

describe('the API', apiContract);

withChromium('the console, in a real browser', () => {
  useBrowser();
  // Each of these tests starts where the one before it ended. Any other can run alone.
  describe('the first run', firstRun);

  describe('once set up', () => {
    useWorkspace();
    describe('a session', sessions);
    describe('the return from consent', consent);
    describe('a request', requests);
    describe('the audit log', audit);
    describe('a plan', plans);
    describe('a second factor', factors);
    describe('an Assistant', assistants);
    describe('a format 2 Assistant', trying);
    describe('managing', managing);
    describe('every page', pages);
  });
});
