// npm run check:install: installs the last commit in each way that we offer, outside the checkout, and uses each
// result. It takes minutes, and needs Linux, Python and the registries. It tries the Node and npm that are on the PATH.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import getPort from 'get-port';
import { manifestOf, ROOT, runtimePackages } from './workspaces.js';

const INSTALL = ['install', '--no-audit', '--no-fund', '--loglevel=error'];
const NAMES_A_REGISTRY = /(^|\/)(\.npmrc|\.?package-lock\.json|npm-shrinkwrap\.json)$/;
const DESCRIPTION = `
openapi: 3.1.0
info: { title: Notes, version: '1' }
servers: [{ url: 'https://api.example.com' }]
paths:
  /notes:
    get: { operationId: listNotes, summary: List the notes., responses: { '200': { description: The notes. } } }
`;
const LIBRARIES = ['contracts', 'schemas', 'catalog', 'sdk'];
const USES_LIBRARIES = `
import { loadCatalog } from '@tokenward/catalog';
import { LIMITS } from '@tokenward/contracts';
import { canonicalJson } from '@tokenward/schemas';
import { action } from '@tokenward/sdk';

// @ts-expect-error It would pass if the types were missing.
export const wrong: string = LIMITS.attemptTimeMs;
export const run = action({ description: 'Greet.' }, async ({ name }: { name: string }) => ({ name }));
if (!loadCatalog().has('cloudflare') || canonicalJson({ b: 1, a: 2 }) !== '{"a":2,"b":1}') process.exit(1);
`;

const scratch = mkdtempSync(join(tmpdir(), 'tokenward-install-'));
const clone = join(scratch, 'clone');
const staged = join(scratch, 'staged');
// An outside project has none of this repository's npm settings, and no installation's servers or keys.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(npm_(?!config_(registry|cache))|DATABASE_URL|REDIS_URL|TOKENWARD_(?!PYTHON$))/.test(name),
);
const env = {
  ...Object.fromEntries(inherited),
  TURBO_CACHE_DIR: join(scratch, 'turbo'),
  XDG_CONFIG_HOME: join(scratch, 'config'),
  XDG_DATA_HOME: join(scratch, 'share'),
};
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, stdio: ['ignore', 2, 2] });
const packed = (folder, suffix) =>
  readdirSync(folder).flatMap((name) => (name.endsWith(suffix) ? join(folder, name) : []));

function folderFor(name) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  return folder;
}

function projectWith(name, ...packages) {
  const project = folderFor(name);
  writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }');
  run(project, 'npm', ...INSTALL, ...packages);
  return project;
}

/** An installed package holds every file that was staged, and finds only the lockfile's versions. */
function checkContents(installed) {
  const filesIn = (root) =>
    readdirSync(join(root, 'dist'), { recursive: true, withFileTypes: true }).flatMap((entry) =>
      entry.isFile() ? relative(root, join(entry.parentPath, entry.name)) : [],
    );
  const files = new Set(filesIn(installed));
  assert.deepEqual(
    filesIn(staged).filter((file) => !files.has(file)),
    [],
  );
  assert.deepEqual(
    [...files].filter((file) => NAMES_A_REGISTRY.test(file)),
    [],
  );

  const { dependencies } = manifestOf(clone);
  for (const { path, version, optional } of runtimePackages(clone)) {
    if (optional) continue;
    const name = path.replace('node_modules/', '');
    const folder = dependencies[name]
      ? dirname(createRequire(join(installed, 'dist/')).resolve(`${name}/package.json`))
      : join(installed, 'dist', path);
    assert.equal(manifestOf(folder).version, version, path);
  }
}

/** Runs `use` with the address and the owner's token of a new installation. */
async function whileUp(cwd, [program, ...args], use) {
  const port = await getPort({ host: '127.0.0.1' });
  const data = mkdtempSync(join(scratch, 'data-'));
  const up = spawn(program, [...args, '--data', data, '--port', port], {
    cwd,
    env,
    stdio: ['ignore', 2, 'pipe'],
    detached: true,
  });
  const closed = once(up, 'close');
  try {
    let token;
    for await (const line of createInterface(up.stderr)) {
      console.error(line);
      if ((token = /invitation#(\S+)/.exec(line)?.[1])) break;
    }
    up.stderr.pipe(process.stderr);
    const url = `http://127.0.0.1:${port}`;
    const reply = await fetch(`${url}/v1/invitations/acceptance`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ token, email: 'owner@example.com', password: randomUUID() }),
    });
    await use(url, (await reply.json()).token);
  } finally {
    // To the whole group, as Ctrl-C goes.
    if (up.exitCode === null) process.kill(-up.pid, 'SIGINT');
    await closed;
  }
}

/** A use of each part that ships files or loads a library of its own. */
async function useServer(work, command, url, token) {
  const tokenward = (...args) =>
    execFileSync(command, args, {
      cwd: work,
      env: { ...env, TOKENWARD_URL: url, TOKENWARD_TOKEN: token },
      stdio: ['ignore', 'pipe', 2],
      encoding: 'utf8',
    });
  async function get(path) {
    const reply = await fetch(new URL(path, url), { headers: { authorization: `Bearer ${token}` } });
    assert(reply.ok, `${path}: ${reply.status}`);
    return reply.text();
  }

  const [, script] = /<script[^>]* src="([^"]+)"/.exec(await get('/'));
  for (const path of [script, '/readyz', '/openapi.json', '/.well-known/oauth-authorization-server'])
    await get(path);
  assert.match(tokenward('providers', 'list'), /cloudflare/);

  const bundled = readdirSync(join(clone, 'assistants')).filter((name) =>
    existsSync(join(clone, 'assistants', name, 'shimpz.toml')),
  );
  for (const name of bundled) tokenward('install', name, '--yes');

  for (const language of ['typescript', 'python']) {
    const name = `greeter-${language}`;
    const input = ['--input', '{"name":"world"}'];
    tokenward('new', name, '--language', language);
    tokenward('check', name);
    assert.match(tokenward('run', 'greet', '--dir', name, ...input), /world/);
    tokenward('install', name, '--yes');
    assert.match(tokenward('invoke', name, 'greet', ...input), /world/);
  }

  writeFileSync(join(work, 'notes.yaml'), DESCRIPTION);
  tokenward('import', 'openapi', 'notes.yaml', '--out', 'notes');
  tokenward('install', 'notes', '--yes');
  tokenward('types', '--out', 'actions.ts');
  assert.match(readFileSync(join(work, 'actions.ts'), 'utf8'), /notes\//);
  assert(existsSync(resolve(work, tokenward('client').trim())));
  tokenward('doctor');
}

async function usePackage(work, command) {
  checkContents(dirname(dirname(realpathSync(command))));
  run(work, command, 'demo');
  await whileUp(work, [command, 'up'], (url, token) => useServer(work, command, url, token));
}

const inProject = (project) => usePackage(project, join(project, 'node_modules/.bin/tokenward'));

const CHECKS = {
  async 'a fresh clone'() {
    const command = join(clone, 'node_modules/.bin/tokenward');
    await whileUp(clone, ['npm', 'start', '--'], (url, token) =>
      useServer(folderFor('beside-clone'), command, url, token),
    );
    run(clone, 'npm', 'run', 'demo');
    // The whole suite is CI's to run.
    run(clone, 'npm', 'test', '--', 'tests/shipping');
    run(clone, 'node', 'scripts/stage.js', staged);
  },
  async 'npm pack, installed in a project'() {
    run(clone, 'npm', 'pack', '--loglevel=error', '--pack-destination', scratch);
    await inProject(projectWith('from-tarball', ...packed(scratch, '.tgz')));
  },
  async 'npm pack, installed globally'() {
    const prefix = folderFor('global');
    run(
      scratch,
      'npm',
      ...INSTALL,
      '--engine-strict',
      '--global',
      '--prefix',
      prefix,
      ...packed(scratch, '.tgz'),
    );
    await usePackage(folderFor('beside-global'), join(prefix, 'bin/tokenward'));
  },
  'npm install git+file://…': () => inProject(projectWith('from-git', `git+${pathToFileURL(clone)}`)),
  'the libraries, with their types'() {
    run(clone, 'npm', 'pack', '--loglevel=error', ...LIBRARIES.map((name) => `--workspace=packages/${name}`));
    const { devDependencies } = manifestOf(clone);
    const tools = [
      `typescript@${devDependencies.typescript}`,
      `@types/node@${devDependencies['@types/node']}`,
    ];
    const project = projectWith('libraries', ...packed(clone, '.tgz'), ...tools);
    writeFileSync(join(project, 'use.ts'), USES_LIBRARIES);
    run(project, 'npx', 'tsc', '--strict', '--module', 'nodenext', '--types', 'node', 'use.ts');
    run(project, 'node', 'use.js');
  },
  "the Python SDK's wheel"() {
    run(scratch, env.TOKENWARD_PYTHON || 'python3', '-m', 'venv', 'venv');
    run(scratch, 'venv/bin/pip', 'wheel', '--quiet', join(clone, 'packages/sdk-python'));
    run(scratch, 'venv/bin/pip', 'install', '--quiet', ...packed(scratch, '.whl'));
    run(scratch, 'venv/bin/python', '-I', '-c', 'import shimpz.testing; from shimpz import action');
  },
};

run(scratch, 'git', 'clone', '--quiet', ROOT, clone);
console.error(`Working in ${scratch}, which is kept if a check fails.`);
for (const [name, check] of Object.entries(CHECKS)) {
  await check();
  console.log(`Works: ${name}`);
}
rmSync(scratch, { recursive: true });
