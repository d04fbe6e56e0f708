import type { Checked, Diagnostic, ProjectFiles, PythonTarget } from '@tokenward/contracts';
import { sha256 } from '@tokenward/schemas';
import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type Dependency, dependencyFault, normalName, readDependencies } from './pyproject.js';

const INSTALLER = fileURLToPath(new URL('../../python/install_wheels.py', import.meta.url));
const TIMEOUT_MS = 15 * 60_000;
const MAX_OUTPUT_BYTES = 16 * 2 ** 20;

/** Google's client describes hundreds of APIs, which nearly fill a package. `build()` takes the name of one. */
const GOOGLE_API = /^googleapiclient\/discovery_cache\/documents\/(\w+)\..+\.json$/;

const VERSION = /^3\.\d{1,2}$/;
const PLATFORM = /^(?:(?:manylinux|musllinux|macosx)_\d{1,2}_\d{1,2}|manylinux(?:1|2010|2014))_[a-z0-9_]+$/;

/** What `python/install_wheels.py` reports, with all that pip said. */
interface Fault {
  fault: 'no_python' | 'no_pip' | 'markers' | 'malformed' | 'direct' | 'pip';
  detail: string;
  index?: number | null;
  log: string;
}

/**
 * Unpacks the wheels that the project in `dir` depends on into a folder under `cache`, and gives that folder, or nothing
 * if there are none. No code of a package or of the project runs. Without `target`, they are for this machine's Python.
 */
export async function installWheels(
  files: ProjectFiles,
  dir: string,
  cache: string,
  target?: PythonTarget,
): Promise<Checked<string | undefined>> {
  const read = readDependencies(files, dir);
  if (!read.ok) return read;
  const dependencies = read.value;
  const [first] = dependencies;
  if (!first) return { ok: true, value: undefined };
  if (target && !(VERSION.test(target.version) && PLATFORM.test(target.platform))) {
    const message = `there are no wheels for Python ${target.version} on ${target.platform}; write the two as in \`--python-version 3.12 --platform manylinux_2_36_x86_64\``;
    return { ok: false, diagnostics: [dependencyFault(first.line, 'target_invalid', message)] };
  }

  const python = locate(process.env.TOKENWARD_PYTHON || 'python3');
  const folder = resolve(cache, `wheels-${keyOf(dependencies, python, target)}`);
  if (existsSync(folder)) return { ok: true, value: folder };

  await mkdir(cache, { recursive: true });
  const staging = await mkdtemp(`${folder}-`);
  try {
    const fault = await install(python, staging, dependencies, target);
    if (fault) return { ok: false, diagnostics: [explain(fault, dependencies, first, target)] };
    await rename(join(staging, 'site'), folder).catch((error: unknown) => {
      // Another pack may have finished first.
      if (!existsSync(folder)) throw error;
    });
    return { ok: true, value: folder };
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** Tells which installed files the project can do without. */
export function unneededBy(files: ProjectFiles): (path: string) => boolean {
  const sources = [...files].filter(([path]) => path.endsWith('.py'));
  const source = Buffer.concat(sources.map(([, content]) => content));
  return (path) => {
    const api = GOOGLE_API.exec(path)?.[1];
    return api !== undefined && !source.includes(`"${api}"`) && !source.includes(`'${api}'`);
  };
}

function locate(command: string): string {
  if (command.includes('/')) return resolve(command);
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, command)).find(existsSync) ?? command;
}

function keyOf(dependencies: Dependency[], python: string, target?: PythonTarget): string {
  const wanted = dependencies.map(({ text, wheel }) =>
    wheel ? [text, wheel.name, wheel.marker, sha256(wheel.content)].join(' ') : text,
  );
  const aim = target
    ? [target.version, target.platform]
    : [existsSync(python) ? realpathSync(python) : python, process.env.PYENV_VERSION];
  const settings = Object.entries(process.env).filter(([name]) => name.startsWith('PIP_'));
  return sha256(JSON.stringify([wanted.sort(), aim, settings.sort()])).slice(0, 32);
}

async function install(
  python: string,
  staging: string,
  dependencies: Dependency[],
  target?: PythonTarget,
): Promise<Fault | undefined> {
  const order = { requirements: [] as string[], wheels: [] as string[], target };
  for (const { text, wheel } of dependencies) {
    const url = wheel && pathToFileURL(join(realpathSync(staging), wheel.name));
    order.requirements.push(url ? `${text} @ ${url.href} ${wheel.marker}`.trim() : text);
    if (!url) continue;
    order.wheels.push(url.href);
    await writeFile(url, wheel.content);
  }
  // Away from the project, so that none of its files is taken for a module or for a setting. pip's temporary files go
  // there too, as it may be ended before it has removed them.
  const options = {
    cwd: staging,
    env: { ...process.env, PIP_REQUIRE_VIRTUALENV: '0', TMPDIR: staging },
    timeout: TIMEOUT_MS,
    maxBuffer: MAX_OUTPUT_BYTES,
  };
  return new Promise((done) => {
    const { stdin } = execFile(python, ['-I', '-B', INSTALLER], options, (error, report, log) => {
      if (!error) done(undefined);
      else if (report.startsWith('{"fault"')) done({ ...(JSON.parse(report) as Fault), log });
      else done({ fault: error.code === 'ENOENT' ? 'no_python' : 'pip', detail: python, log });
    });
    // If the write fails, so has the process.
    stdin?.on('error', () => undefined).end(JSON.stringify(order));
  });
}

function explain(
  fault: Fault,
  dependencies: Dependency[],
  first: Dependency,
  target?: PythonTarget,
): Diagnostic {
  const { detail, log } = fault;
  const missing = /No matching distribution found for ([\w.-]+)/.exec(log)?.[1];
  const unfit = /ERROR: (?:Wheel ')?(\w+)\S* (?:is not a supported wheel|.* is invalid)/.exec(log)?.[1];
  const conflicting = /Cannot install ([\w.-]+)/.exec(log)?.[1];
  const latest = [...log.matchAll(/^(?:Collecting |Processing .*\(from (?:.*->)?)([\w.-]+)/gm)].at(-1)?.[1];
  const name = normalName(
    fault.fault === 'direct' ? detail : (missing ?? unfit ?? conflicting ?? latest ?? ''),
  );
  const blamed = dependencies[fault.index ?? -1] ?? askerOf(name, dependencies, log) ?? first;
  const subject =
    name && name !== blamed.name ? `\`${name}\`, which \`${blamed.name}\` needs,` : `\`${blamed.name}\``;
  const say = (code: string, message: string) => dependencyFault(blamed.line, code, message);

  if (fault.fault === 'no_python' || fault.fault === 'no_pip')
    return say(
      'runtime_unavailable',
      `packing ${subject} needs Python with pip 22.2 or later; install it, or set TOKENWARD_PYTHON to one`,
    );
  if (fault.fault === 'markers')
    return say(
      'runtime_unavailable',
      "this pip cannot choose another Python's wheels; pack with that Python",
    );
  if (fault.fault === 'malformed') return say('dependency_refused', `${subject} is misspelt: ${detail}`);
  if (fault.fault === 'direct' || /starts no process|Cannot find command/.test(log))
    return say(
      'dependency_refused',
      `${subject} comes from git, a URL or source code, and only wheels from an index are packed; use a release that has one`,
    );
  if (/\(constraint\) (?:tokenward-)?shimpz/.test(log))
    return say(
      'dependency_refused',
      `${subject} requires \`shimpz\`, which only the sandbox provides; take it out of that wheel's requirements`,
    );
  if (missing && /Retrying \(|Could not fetch URL/.test(log))
    return say(
      'dependency_unavailable',
      `${subject} could not be fetched, as the index did not answer; check the network and pip's settings`,
    );
  if (missing ?? unfit) {
    const where = target ? `Python ${target.version} on ${target.platform}` : 'this Python';
    return say(
      'dependency_unavailable',
      `${subject} has no wheel of that version for ${where}, and source packages are never built; check the name and version, or use another package`,
    );
  }
  const reason = /^ERROR: (?!Exception:)(.*)/m.exec(log)?.[1] ?? log.trim().split('\n').at(-1);
  return say('dependency_unavailable', `${subject} could not be installed: ${reason?.slice(0, 300)}`);
}

/** pip writes the chain that led to a package as `(from b->a)`. */
function askerOf(name: string, dependencies: Dependency[], log: string): Dependency | undefined {
  const chains = [
    ...log.matchAll(/(?:requirement|Collecting) ([\w.-]+).*?\(from (?!versions)(?:.*->)?([\w.-]+)/g),
  ];
  const seen = new Set<string>();
  for (let next: string | undefined = name; next && !seen.has(next);) {
    const current: string = next;
    const listed = dependencies.find((each) => each.name === current);
    if (listed) return listed;
    seen.add(current);
    const asker = chains.find(([, asked = '']) => normalName(asked) === current)?.[2];
    next = asker && normalName(asker);
  }
  return undefined;
}
