// What the workspaces are, and which of their files ship.
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
const NEVER_SHIPPED = /^(\..*|node_modules|__pycache__)$/;

export const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

/** Each workspace's manifest, with its `folder` relative to the root. */
export function workspaces(root = ROOT) {
  const under = (parent) => readdirSync(join(root, parent)).map((name) => join(parent, name));
  return manifestOf(root)
    .workspaces.flatMap((pattern) => (pattern.endsWith('/*') ? under(pattern.slice(0, -2)) : pattern))
    .filter((folder) => existsSync(join(root, folder, 'package.json')))
    .map((folder) => ({ ...manifestOf(join(root, folder)), folder }));
}

/** Copies what a built workspace needs to run: the plain paths in its `files`, or else all of it. */
export function copyBuilt({ folder, files = [''] }, to) {
  const filter = (path) => !NEVER_SHIPPED.test(basename(path));
  for (const path of ['package.json', ...files.filter((entry) => !entry.startsWith('!'))])
    cpSync(join(ROOT, folder, path), join(to, path), { recursive: true, filter });
}

/** The lockfile's third-party packages that the product needs to run, each with its `path` relative to the root. */
export function runtimePackages(root = ROOT) {
  const { packages } = JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8'));
  return Object.entries(packages)
    .filter(
      ([path, { link, dev, devOptional }]) => path.includes('node_modules/') && !link && !dev && !devOptional,
    )
    .map(([path, entry]) => ({ ...entry, path }));
}
