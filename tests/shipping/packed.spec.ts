import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { manifestOf, ROOT } from '../../scripts/workspaces.js';
import { runToEnd } from '../support/processes.js';
import { onServers } from '../support/servers.js';
import { installed, link } from './links.js';

// It needs no server. `npm run check:install` packs and installs for real.
onServers('the staged package, outside the checkout', () => {
  let folder: string;
  afterAll(() => rmSync(folder, { recursive: true, force: true }));

  it('runs the demo with only the dependencies that it declares', async () => {
    folder = mkdtempSync(join(tmpdir(), 'tw-packed-'));
    const { bin, dependencies } = manifestOf(ROOT);
    execFileSync(process.execPath, ['scripts/stage.js', folder], { cwd: ROOT });
    for (const file of ['package.json', bin.tokenward]) cpSync(join(ROOT, file), join(folder, file));
    for (const name of Object.keys(dependencies)) link(join(folder, 'node_modules'), name, installed(name));

    const { code, stdout, stderr } = await runToEnd([bin.tokenward, 'demo'], {}, folder);
    expect(stdout + stderr).toContain('Verified:');
    expect(code).toBe(0);
  }, 120_000);
});
