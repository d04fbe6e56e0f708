import { afterAll, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { packProject, readProject, withLibraries } from '@tokenward/archive';
import type { Checked } from '@tokenward/contracts';
import fc from 'fast-check';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { installPackages } from './npm.js';

const root = mkdtempSync(join(tmpdir(), 'npm-'));
const [marker, cache] = [join(root, 'ran'), join(root, 'cache')];
const MARK = `echo > ${marker}`;
const scripts = { preinstall: MARK, postinstall: MARK, prepare: MARK };

type Tree = Record<string, string | object>;

/** A text that starts with `->` is a link. */
function folderOf(tree: Tree): string {
  const dir = mkdtempSync(join(root, 'p-'));
  for (const [path, content] of Object.entries({ 'shimpz.toml': '', ...tree })) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    if (typeof content !== 'string') writeFileSync(join(dir, path), JSON.stringify(content));
    else if (content.startsWith('->')) symlinkSync(content.slice(2), join(dir, path));
    else writeFileSync(join(dir, path), content, { mode: 0o755 });
  }
  return dir;
}

async function pack(tree: Tree): Promise<Checked<Record<string, string>>> {
  const dir = folderOf(tree);
  const files = await readProject(dir);
  const folders = files.ok ? await installPackages(files.value, dir, cache) : files;
  const packed =
    files.ok && folders.ok ? withLibraries(files.value, folders.value) : (folders as Checked<never>);
  if (!packed.ok) return packed;
  const libraries = [...packed.value].filter(([path]) => path.startsWith('.libraries/'));
  return {
    ok: true,
    value: Object.fromEntries(libraries.map(([path, bytes]) => [path.slice(11), String(bytes)])),
  };
}

const versionsIn = (packed: Checked<Record<string, string>>) =>
  packed.ok
    ? Object.fromEntries(
        Object.entries(packed.value).flatMap(([path, text]) =>
          path.endsWith('/package.json') ? [[dirname(path), JSON.parse(text).version]] : [],
        ),
      )
    : packed;

const refused = (code: string, message: RegExp, line: unknown = expect.any(Number)) => ({
  ok: false,
  diagnostics: [expect.objectContaining({ code, line, message: expect.stringMatching(message) })],
});

afterAll(() => rmSync(root, { recursive: true }));

describe('from a registry', () => {
  const PUBLISHED: Record<string, object> = {
    'a@1.0.0': { scripts, dependencies: { b: '1' } },
    'a@1.1.0': { scripts, dependencies: { b: '1' } },
    'b@1.0.0': {},
    'on-git@1.0.0': { dependencies: { b: 'git+file:///nowhere.git' } },
  };
  const asked: string[] = [];
  let url: string;
  const registry = createServer(async (request, reply) => {
    asked.push(request.url!);
    const [, name = '', wanted] = /^\/([^/]*)(?:\/-\/\D*(.*)\.tgz)?/.exec(request.url!)!;
    const releases = Object.entries(PUBLISHED).flatMap(([id, rest]) => {
      const [each, version] = id.split('@');
      return each === name
        ? [{ name, version, ...rest, dist: { tarball: `${url}/${name}/-/${name}-${version}.tgz` } }]
        : [];
    });
    const manifest = Buffer.from(JSON.stringify(releases.find(({ version }) => version === wanted) ?? {}));
    if (releases.length === 0) reply.writeHead(404).end('{}');
    else if (wanted) reply.end(await packProject(new Map([['package/package.json', manifest]])));
    else
      reply.end(
        JSON.stringify({ name, versions: Object.fromEntries(releases.map((each) => [each.version, each])) }),
      );
  });
  const { env } = process;
  const plainNpm = (tree: Tree) =>
    new Promise((done) =>
      execFile('npm', ['install', '--no-audit'], { cwd: folderOf(tree), env: process.env }, done),
    );

  beforeAll(async () => {
    await once(registry.listen(0, '127.0.0.1'), 'listening');
    url = `http://127.0.0.1:${(registry.address() as AddressInfo).port}`;
    const home = folderOf({
      '.npmrc': `registry=${url}\nupdate-notifier=false\nallow-git=all`,
      git: `#!/bin/sh\n${MARK}; exit 1`,
    });
    process.env = { HOME: home, PATH: home + delimiter + env.PATH };
  });
  beforeEach(() => rmSync(marker, { force: true }));
  afterAll(() => void ((process.env = env), registry.close()));

  test("runs no script, and reads neither the project's .npmrc nor an address in its lock file", async () => {
    const locked = { version: '1.0.0', resolved: `${url}/from-the-lock`, dependencies: { b: '1' } };
    const tree = {
      'package.json': {
        scripts,
        dependencies: { a: '^1', own: 'file:./vendor/own' },
        devDependencies: { absent: '1' },
      },
      'package-lock.json': { lockfileVersion: 3, packages: { 'node_modules/a': locked } },
      'vendor/own/package.json': { name: 'own', version: '3.0.0', scripts },
      '.npmrc': `registry=${url}/from-the-project/\nignore-scripts=false`,
    };
    expect(versionsIn(await pack(tree))).toEqual({ a: '1.0.0', b: '1.0.0', own: '3.0.0' });
    expect([existsSync(marker), asked.filter((path) => path.includes('from-the'))]).toEqual([false, []]);

    asked.length = 0;
    expect([(await pack(tree)).ok, asked]).toEqual([true, []]);

    // The control.
    await plainNpm({ ...tree, 'package.json': { scripts, dependencies: { b: '1' } }, '.npmrc': '' });
    await plainNpm(tree);
    expect([existsSync(marker), asked.some((path) => path.includes('from-the'))]).toEqual([true, true]);
  });

  test('takes nothing from outside the project that a lock file or a folder of its own names', async () => {
    const outside = join(folderOf({}), 'outside.tgz');
    const manifest = Buffer.from('{ "name": "b", "version": "1.9.9" }');
    writeFileSync(outside, await packProject(new Map([['package/package.json', manifest]])));
    const packed = (dependencies: object, packages: object) =>
      pack({ 'package.json': { dependencies }, 'package-lock.json': { lockfileVersion: 3, packages } }).then(
        versionsIn,
      );
    const b = `file:${outside}`;
    expect([
      await packed({ b: '*' }, { 'node_modules/b': { version: b } }),
      await packed({ a: '1.0.0' }, { 'node_modules/a': { version: '1.0.0', dependencies: { b } } }),
    ]).toEqual([{ b: '1.0.0' }, { a: '1.0.0', b: '1.0.0' }]);

    const tree = {
      'package.json': { dependencies: { own: 'file:own' } },
      'own/package.json': { version: '1.0.0', dependencies: { a: '1' }, devDependencies: { b } },
    };
    expect(await pack(tree)).toEqual(
      refused('dependency_unavailable', /outside\.tgz, which is outside the project/),
    );
  });

  test('runs no git for a dependency of a dependency', async () => {
    const tree = { 'package.json': { dependencies: { 'on-git': '1' } } };
    expect([await pack(tree), existsSync(marker)]).toEqual([
      refused('dependency_refused', /comes from git/),
      false,
    ]);
    await plainNpm(tree);
    expect(existsSync(marker)).toBe(true);
  });

  test('names a package that is not there, on its line, though an older one is installed', async () => {
    const tree = {
      'package.json': '\ufeff{\r\n"dependencies": {\r\n"b": "1",\r\n"absent": "^2"}}',
      'node_modules/absent/package.json': { version: '1.0.0' },
    };
    expect(await pack(tree)).toEqual(refused('dependency_unavailable', /`absent`.*404/, 4));
  });
});

describe("from the project's node_modules", () => {
  const NEEDS_A = { 'package.json': { dependencies: { a: '1' } } };
  const A = { 'node_modules/a/package.json': { version: '1.0.0' } };

  test.each([
    'git+https://127.0.0.1:1/a.git',
    'someone/a',
    'github:someone/a',
    'https://127.0.0.1:1/a.tgz',
    'file:../a',
    '/a',
    'workspace:*',
    'npm:b@github:someone/b',
  ])('refuses %s, even if it is installed', async (spec) => {
    const no = refused('dependency_refused', /^`a` comes from git, a URL or a path outside/);
    expect(await pack({ ...A, 'package.json': { dependencies: { a: spec } } })).toEqual(no);
    expect(await pack({ ...A, 'package.json': { overrides: { b: { a: spec } } } })).toEqual(no);
  });

  test('refuses a link that leads out, to a package or from within one', async () => {
    const outside = folderOf({ ...A, 'secret.js': 'secret' });
    const links = { node_modules: 'node_modules', 'node_modules/a': 'node_modules/a' };
    for (const [path, to] of Object.entries(links))
      expect(await pack({ ...NEEDS_A, [path]: `->${outside}/${to}` })).toEqual(
        refused('link_refused', /^`a` is a link/),
      );
    expect(await pack({ ...NEEDS_A, ...A, 'node_modules/a/x.js': `->${outside}/secret.js` })).toEqual(
      refused('link_refused', /no links/),
    );
    const climbing = {
      'node_modules/a/package.json': { version: '1.0.0', dependencies: { '../../x': '1' } },
    };
    expect(await pack({ ...NEEDS_A, ...climbing })).toEqual(refused('dependency_refused', /\.\.\/x/));
  });

  test("reads a package's package.json only if it is a file, and takes null for no dependencies", async () => {
    const outside = folderOf({ 'package.json': { version: '1.0.0', dependencies: { '../seen': '1' } } });
    expect(await pack({ ...NEEDS_A, 'node_modules/a/package.json': `->${outside}/package.json` })).toEqual(
      refused('dependencies_invalid', /^`a` has a package.json that is not/),
    );
    const nulls = { dependencies: { a: '1' }, optionalDependencies: null, peerDependencies: null };
    const tree = { ...NEEDS_A, 'node_modules/a/package.json': { version: '1.0.0', ...nulls } };
    expect(versionsIn(await pack(tree))).toEqual({ a: '1.0.0' });
  });

  test('takes what is needed, with its types and its licence', async () => {
    const packed = await pack({
      'package.json': {
        dependencies: { a: '1', '@tokenward/sdk': '*' },
        devDependencies: { '@types/a': '*', jest: '*' },
      },
      ...A,
      'node_modules/@types/a/package.json': { version: '1.0.0', dependencies: { '@types/node': '*' } },
      ...Object.fromEntries(
        ['LICENSE.md', 'README.md', 'a.d.ts', 'a.js', 'a.js.map', 'a.ts', '.npmrc'].map((name) => [
          `node_modules/a/${name}`,
          '',
        ]),
      ),
    });
    expect(packed.ok && Object.keys(packed.value)).toEqual([
      '@types/a/package.json',
      'a/LICENSE.md',
      'a/a.d.ts',
      'a/a.js',
      'a/package.json',
    ]);
  });

  test("lays out pnpm's links as folders in which every import finds the same version", async () => {
    const NAMES = ['a', 'b', 'c', 'd'];
    const version = fc.constantFrom('1.0.0', '2.0.0');
    const needsOf = (n: number) =>
      fc.record(Object.fromEntries(NAMES.slice(n).map((name) => [name, version])), { requiredKeys: [] });
    const graphs = fc.record(
      Object.fromEntries([
        ['', needsOf(0)],
        ...NAMES.flatMap((name, n) => [1, 2].map((major) => [`${name}@${major}.0.0`, needsOf(n + 1)])),
      ]),
    );
    const holds = async (graph: Record<string, Record<string, string>>) => {
      const tree: Tree = { 'package.json': { dependencies: graph[''] } };
      for (const [id, dependencies] of Object.entries(graph)) {
        const [name, version] = id.split('@');
        const modules = id ? `node_modules/.pnpm/${id}/node_modules` : 'node_modules';
        if (id) tree[`${modules}/${name}/package.json`] = { version, dependencies };
        for (const [next, wanted] of Object.entries(dependencies))
          tree[`${modules}/${next}`] = `->${id ? '../..' : '.pnpm'}/${next}@${wanted}/node_modules/${next}`;
      }
      const placed = versionsIn(await pack(tree)) as Record<string, string>;
      for (const [place, version] of [['', ''], ...Object.entries(placed)] as [string, string][]) {
        const chain = place ? place.split('/node_modules/') : [];
        const found = (name: string) =>
          [...chain, '']
            .map((_, n) => placed[[...chain.slice(0, n), name].join('/node_modules/')])
            .findLast(Boolean);
        for (const [name, wanted] of Object.entries(graph[place && `${chain.at(-1)}@${version}`]!))
          expect(found(name)).toBe(wanted);
      }
    };
    await fc.assert(fc.asyncProperty(graphs as fc.Arbitrary<Parameters<typeof holds>[0]>, holds), {
      seed: 1,
      numRuns: 40,
    });
  });
});
