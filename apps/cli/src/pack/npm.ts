import type { LibraryFolder } from '@tokenward/archive';
import type { Checked, Diagnostic, ProjectFiles } from '@tokenward/contracts';
import { sha256 } from '@tokenward/schemas';
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import valid from 'semver/functions/valid.js';
import { collectPackages, MISSING } from './node-modules.js';
import {
  type Dependency,
  dependencyFault,
  isPackageName,
  readPackageJson,
  versionsOf,
  type Wanted,
} from './package-json.js';

const NO_CHILDREN = fileURLToPath(new URL('../../dist/pack/no-children.cjs', import.meta.url));
const TIMEOUT_MS = 15 * 60_000;
const LOCK = 'package-lock.json';

const INSTALL = [
  'install',
  '--ignore-scripts',
  '--omit=optional',
  '--no-bin-links',
  '--no-audit',
  '--no-fund',
  '--no-update-notifier',
  '--loglevel=error',
  // The user's own settings give the registry. These keep the rest of them from changing what is installed, or where.
  '--no-workspaces',
  '--no-global',
  '--no-dry-run',
  '--no-install-links',
  '--no-package-lock-only',
  '--no-engine-strict',
  '--no-legacy-peer-deps',
];

/**
 * The packages that the project in `dir` depends on: those of its `node_modules` if it has them all, and otherwise ones
 * installed under `cache`. No code of a package or of the project runs.
 */
export async function installPackages(
  files: ProjectFiles,
  dir: string,
  cache: string,
): Promise<Checked<LibraryFolder[]>> {
  const wanted = readPackageJson(files);
  if (!wanted.ok) return wanted;
  const { dependencies } = wanted.value;
  const present = collectPackages(dir, dependencies);
  if (present.ok || present.diagnostics[0]?.code !== MISSING) return present;

  const staged = stage(files, wanted.value);
  const key = sha256(JSON.stringify([...staged].map(([path, content]) => [path, sha256(content)])));
  const folder = resolve(cache, `npm-${key.slice(0, 32)}`);
  if (!existsSync(folder)) {
    const log = await install(staged, folder);
    if (log !== undefined) return { ok: false, diagnostics: [explain(log, dependencies)] };
  }
  return collectPackages(folder, dependencies);
}

/** All that npm sees of the project: no script, no `.npmrc`, and no address to fetch from. */
function stage(files: ProjectFiles, { dependencies, overrides }: Wanted): Map<string, string | Uint8Array> {
  const staged = new Map<string, string | Uint8Array>();
  const specs = dependencies.map(({ name, spec, path }) => [name, path ? `file:project/${path}` : spec]);
  staged.set('package.json', JSON.stringify({ dependencies: Object.fromEntries(specs), overrides }));
  for (const { path } of dependencies)
    for (const [file, content] of path ? files : [])
      if (file === path || file.startsWith(`${path}/`)) staged.set(`project/${file}`, content);
  const lock = versionsOnly(new TextDecoder().decode(files.get(LOCK)));
  if (lock) staged.set(LOCK, lock);
  return staged;
}

interface Locked {
  name?: string;
  version?: string;
  resolved?: string;
  dependencies?: object;
  optionalDependencies?: object;
  peerDependencies?: object;
}

/** npm would take a path or a URL in any of these places. */
function isFromRegistry({ name = 'a', version, resolved = 'https:', ...entry }: Locked): boolean {
  const specs = [entry.dependencies, entry.optionalDependencies, entry.peerDependencies].flatMap((needs) =>
    Object.values(needs ?? {}),
  );
  return (
    /^https?:/.test(resolved) &&
    isPackageName(name) &&
    valid(version) !== null &&
    specs.every((spec) => versionsOf(String(spec)) !== undefined)
  );
}

/** A package's own lock file, or what a folder of the project needs for its development, may name any file. */
async function takenFromOutside(cwd: string): Promise<string | undefined> {
  const lock = await readFile(join(cwd, 'node_modules', `.${LOCK}`), 'utf8');
  const { packages } = JSON.parse(lock) as { packages: Record<string, Locked> };
  const outside = Object.values(packages).find(({ resolved = '' }) =>
    /^file:(?!project\/|node_modules\/)/.test(resolved),
  );
  return outside && `it needs ${outside.resolved}, which is outside the project`;
}

/** Like npm, this goes on without a lock file that cannot be read. */
function versionsOnly(lock: string): string | undefined {
  try {
    const { packages } = JSON.parse(lock) as { packages: Record<string, Locked> };
    const kept = Object.entries(packages)
      .filter(([place]) => place.startsWith('node_modules/') && !place.split(/[/\\]/).includes('..'))
      .filter(([, entry]) => isFromRegistry(entry))
      .map(([place, entry]) => [place, { ...entry, resolved: undefined, link: undefined }]);
    return JSON.stringify({ lockfileVersion: 3, packages: { '': {}, ...Object.fromEntries(kept) } });
  } catch {
    return undefined;
  }
}

/** Gives what npm said, if it failed. */
async function install(
  staged: Map<string, string | Uint8Array>,
  folder: string,
): Promise<string | undefined> {
  await mkdir(dirname(folder), { recursive: true });
  const cwd = await mkdtemp(`${folder}-`);
  try {
    for (const [path, content] of staged) {
      await mkdir(dirname(join(cwd, path)), { recursive: true });
      await writeFile(join(cwd, path), content);
    }
    const env = { ...process.env, NODE_OPTIONS: `--require ${JSON.stringify(NO_CHILDREN)}` };
    const options = { cwd, env, timeout: TIMEOUT_MS, shell: process.platform === 'win32' };
    const log = await new Promise<string | undefined>((done) =>
      execFile('npm', INSTALL, options, (error, _, said) => done(error ? said || error.message : undefined)),
    );
    const fault = log ?? (await takenFromOutside(cwd));
    if (fault !== undefined) return fault;
    await rename(cwd, folder).catch((error: unknown) => {
      // Another pack may have finished first.
      if (!existsSync(folder)) throw error;
    });
    return undefined;
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

function explain(log: string, dependencies: Dependency[]): Diagnostic {
  const blamed = dependencies.find(({ name }) =>
    [` ${name}@`, `'${name}@`].some((form) => log.includes(form)),
  );
  const line = (blamed ?? dependencies[0])?.line ?? 1;
  const subject = blamed ? `\`${blamed.name}\`` : 'a dependency';
  if (/starts no process|EALLOWGIT/.test(log))
    return dependencyFault(
      line,
      'dependency_refused',
      `${subject} needs a package that comes from git or must be built first, and neither is packed; use another`,
    );
  const said = log
    .split('\n')
    .map((text) => text.replace(/^npm (error|ERR!) ?/, '').trim())
    .filter((text) => text && !/^(code|syscall|errno|A complete log) /.test(text));
  const reason = said.slice(0, 2).join(' ').slice(0, 300);
  return dependencyFault(line, 'dependency_unavailable', `npm could not install ${subject}: ${reason}`);
}
