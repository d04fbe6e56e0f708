// Copies the built workspaces, and the lockfile's version of each package that they need, to where the packed
// `tokenward` finds them. npm takes no notice of a shrinkwrap or of `overrides` in a tarball or a git repository, and
// would install whatever is newest.
import { cpSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { copyBuilt, manifestOf, ROOT, runtimePackages, workspaces } from './workspaces.js';

/** A nested package has its own entry in the lockfile. */
const LEFT_OUT = /^(\..*|node_modules|.*\.[cm]?[jt]s\.map)$/;

const dist = join(process.argv[2] ?? ROOT, 'dist');
rmSync(dist, { recursive: true, force: true });
for (const workspace of workspaces()) copyBuilt(workspace, join(dist, 'node_modules', workspace.name));

// What differs by platform is either optional, or one of the root's dependencies, which npm installs.
const installedByNpm = Object.keys(manifestOf(ROOT).dependencies).map((name) => `node_modules/${name}`);
for (const { path, version, optional } of runtimePackages()) {
  if (optional || installedByNpm.includes(path)) continue;
  if (manifestOf(join(ROOT, path)).version !== version)
    throw new Error(`${path} is not at the lockfile's version, ${version}. Run \`npm ci\`.`);
  cpSync(join(ROOT, path), join(dist, path), {
    recursive: true,
    filter: (file) => !LEFT_OUT.test(basename(file)),
  });
}
