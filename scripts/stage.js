// Copies the built workspaces to where the packed `tokenward` finds them. They are on no registry, and
// `bundleDependencies` would take every third-party package along.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { copyBuilt, ROOT, workspaces } from './workspaces.js';

const staged = join(process.argv[2] ?? ROOT, 'dist', 'node_modules');
rmSync(staged, { recursive: true, force: true });
for (const workspace of workspaces()) copyBuilt(workspace, join(staged, workspace.name));
