// node deploy/prune.js APP FOLDER: one built app with only the workspaces that it needs, ready for `npm ci`.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { copyBuilt, ROOT, workspaces } from '../scripts/workspaces.js';

const [app, folder] = process.argv.slice(2);
const pruned = mkdtempSync(join(tmpdir(), 'tokenward-prune-'));
try {
  execFileSync('node_modules/.bin/turbo', ['prune', `@tokenward/${app}`, '--docker', '--out-dir', pruned], {
    cwd: ROOT,
    env: { ...process.env, TURBO_TELEMETRY_DISABLED: '1' },
    stdio: ['ignore', 2, 2],
  });
  cpSync(join(pruned, 'json'), folder, { recursive: true });
} finally {
  rmSync(pruned, { recursive: true });
}
for (const workspace of workspaces()) {
  const to = join(folder, workspace.folder);
  if (existsSync(to)) copyBuilt(workspace, to);
}
// These two run once at each start, in the broker's image.
if (app === 'oauth-broker') {
  for (const script of ['deploy/secrets.js', 'deploy/migrate.js'])
    cpSync(join(ROOT, script), join(folder, script));
}
