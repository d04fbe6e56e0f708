import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { manifestOf, ROOT } from '../../scripts/workspaces.js';
import { runToEnd } from '../support/processes.js';
import { installed, link } from './links.js';

// `npm run check:install` packs and installs for real.
describe('the staged package, outside the checkout and with only the dependencies that it declares', () => {
  const { bin, dependencies } = manifestOf(ROOT);
  const folder = mkdtempSync(join(tmpdir(), 'tw-packed-'));

  beforeAll(() => {
    execFileSync(process.execPath, ['scripts/stage.js', folder], { cwd: ROOT });
    for (const file of ['package.json', bin.tokenward]) cpSync(join(ROOT, file), join(folder, file));
    for (const name of Object.keys(dependencies)) link(join(folder, 'node_modules'), name, installed(name));
  });
  afterAll(() => rmSync(folder, { recursive: true, force: true }));

  it('shows every step of the demo and exits 0', async () => {
    const { code, stdout, stderr } = await runToEnd([bin.tokenward, 'demo'], {}, folder);
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(stdout).toMatch(/stand-in.*Admitted.*allowed.*succeeded.*echoed.*allowed_hosts.*Verified:/s);
    expect(stdout).toMatch(
      /waiting.*agent answers.*refused.*wrong password.*refused.*provider: 0.*succeeded.*again.*refused.*provider: 3/s,
    );
    expect(stdout).toMatch(/two-faced.*they were not sent.*thief.*partial.*provider: 4/s);
  });
});
