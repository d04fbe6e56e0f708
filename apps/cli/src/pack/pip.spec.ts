import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { PythonTarget } from '@tokenward/contracts';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installWheels, unneededBy } from './pip.js';
import { readDependencies } from './pyproject.js';

const python = process.env.TOKENWARD_PYTHON || 'python3';
const home = mkdtempSync(join(tmpdir(), 'pip-'));
const [index, ran] = [join(home, 'index'), join(home, 'ran')];
const settings = { PIP_NO_INDEX: '1', PIP_FIND_LINKS: index };
const before = { ...process.env };

const MAKE_INDEX = `
import io, os, sys, tarfile, zipfile
index, ran = sys.argv[1:]
os.mkdir(index)
MARK = f"open({ran!r}, 'w')\\n"

def wheel(name, *requires, tag="py3-none-any"):
    info = f"{name}-1.0.dist-info"
    files = {
        f"{name}/__init__.py": MARK,
        f"{name}.pth": "import os; " + MARK,
        f"{info}/METADATA": f"Metadata-Version: 2.1\\nName: {name}\\nVersion: 1.0\\n" + "".join(f"Requires-Dist: {each}\\n" for each in requires),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: {tag}\\n",
        f"{info}/entry_points.txt": f"[console_scripts]\\n{name} = {name}:main\\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\\n" for path in files)
    with zipfile.ZipFile(f"{index}/{name}-1.0-{tag}.whl", "w") as archive:
        for path, text in files.items(): archive.writestr(path, text)

with tarfile.open(f"{index}/source-1.0.tar.gz", "w:gz") as archive:
    for path, text in {
        "pyproject.toml": '[build-system]\\nrequires = []\\nbuild-backend = "build"\\nbackend-path = ["."]',
        "build.py": MARK,
    }.items():
        entry = tarfile.TarInfo(f"source-1.0/{path}")
        entry.size = len(text)
        archive.addfile(entry, io.BytesIO(text.encode()))
with tarfile.open(f"{index}/linked-1.0.tar.gz", "w:gz") as archive:
    link = tarfile.TarInfo("linked-1.0/out")
    link.type, link.linkname = tarfile.SYMTYPE, os.path.dirname(index)
    archive.addfile(link)
    archive.addfile(tarfile.TarInfo("linked-1.0/out/escaped"), io.BytesIO())
wheel("needs_link", f"linked @ file://{index}/linked-1.0.tar.gz")
wheel("plain", 'source @ file:///absent.tar.gz ; extra == "unused"')
wheel("own", "plain")
wheel("native", 'plain; python_version == "3.19" and platform_machine == "aarch64"', 'source; python_version < "3.19"', tag="cp319-cp319-manylinux2014_aarch64")
wheel("needs_source", "source")
wheel("needs_url", f"source @ file://{index}/source-1.0.tar.gz")
`;

beforeAll(() => {
  execFileSync(python, ['-I', '-c', MAKE_INDEX, index, ran]);
  Object.assign(process.env, settings);
});

afterAll(() => {
  process.env = before;
  rmSync(home, { recursive: true });
});

function projectOf(dependencies: string[], rest = '') {
  const lines = dependencies.map((each) => `  ${JSON.stringify(each)},\n`).join('');
  return new Map([
    ['pyproject.toml', Buffer.from(`[project]\ndependencies = [\n${lines}]\n${rest}`)],
    ['wheels/own-1.0-py3-none-any.whl', readFileSync(join(index, 'own-1.0-py3-none-any.whl'))],
  ]);
}

const install = (dependencies: string[], target?: PythonTarget) =>
  installWheels(projectOf(dependencies), home, join(home, 'my cache+é'), target);

async function folderOf(dependencies: string[], target?: PythonTarget): Promise<string> {
  const installed = await install(dependencies, target);
  if (!installed.ok || !installed.value) throw new Error(JSON.stringify(installed));
  return installed.value;
}

const refusal = (line: number, words: RegExp) => ({
  ok: false,
  diagnostics: [
    expect.objectContaining({ file: 'pyproject.toml', line, message: expect.stringMatching(words) }),
  ],
});

test('gives nothing for a project that needs only the SDK', async () => {
  expect(await install(['shimpz>=1'])).toEqual({ ok: true, value: undefined });
  expect(await installWheels(new Map(), home, home)).toEqual({ ok: true, value: undefined });
});

test('unpacks a wheel of the project with what it needs, and leaves no trace of this machine', async () => {
  const folder = await folderOf(['own @ file:wheels/own-1.0-py3-none-any.whl']);
  expect(readdirSync(folder).filter((name) => !name.includes('.'))).toEqual(['own', 'plain']);
  const info = join(folder, 'own-1.0.dist-info');
  expect(readdirSync(info)).toEqual(['INSTALLER', 'METADATA', 'RECORD', 'WHEEL', 'entry_points.txt']);
  expect(readFileSync(join(info, 'RECORD'), 'utf8')).not.toMatch(/bin\/|direct_url/);
  expect(existsSync(ran)).toBe(false);
});

test("takes the target's wheels by the target's markers, and then needs no Python", async () => {
  const target = { version: '3.19', platform: 'manylinux_2_36_aarch64' };
  const folder = await folderOf(['native'], target);
  expect(readdirSync(folder)).toEqual(expect.arrayContaining(['native', 'plain']));

  process.env.TOKENWARD_PYTHON = 'no-such-python';
  const [again, other] = [await install(['native'], target), await install(['plain'], target)];
  process.env.TOKENWARD_PYTHON = python;
  expect([again, other]).toEqual([{ ok: true, value: folder }, refusal(3, /TOKENWARD_PYTHON/)]);
});

test('builds no source package, though pip left alone would', async () => {
  expect(await install(['plain', 'needs_source'])).toEqual(
    refusal(4, /`source`, which `needs-source` needs, has no wheel/),
  );
  expect(await install(['plain', 'needs_url'])).toEqual(refusal(4, /`needs-url`.* only wheels/));
  expect(existsSync(ran)).toBe(false);

  const control = [
    '-I',
    '-m',
    'pip',
    'install',
    '--only-binary=:all:',
    '--no-build-isolation',
    '--dry-run',
    'needs_url',
  ];
  expect(() => execFileSync(python, control, { stdio: 'ignore', env: process.env })).toThrow();
  expect(existsSync(ran)).toBe(true);
});

test('opens no archive that a wheel names by its URL, as pip may follow a link out of one', async () => {
  const installed = await install(['plain', 'needs_link']);
  expect(existsSync(join(home, 'escaped'))).toBe(false);
  expect(installed).toEqual(refusal(4, /`linked`, which `needs-link` needs, comes from git, a URL/));
});

test.each([
  '--index-url=https://example.com',
  '-e .',
  '.',
  'plain --no-binary=:all:',
  'plain\n--pre',
  'git+https://example.com/a.git',
  'plain @ git+https://example.com/a.git',
  'plain @ https://example.com/plain-1.0-py3-none-any.whl',
  'plain @ file:../index/plain-1.0-py3-none-any.whl',
  'plain @ file:pyproject.toml',
])('refuses the dependency %j on its line', (text) => {
  expect(readDependencies(projectOf(['own', text]), home)).toEqual(refusal(4, /keep a wheel in the project/));
});

test('refuses a dependency that is padded with spaces, without searching them over and over', () => {
  expect(readDependencies(projectOf([`plain${' '.repeat(20_000)}/`]), home)).toEqual(
    refusal(3, /not a requirement/),
  );
});

test("leaves out the descriptions of Google's APIs that the source does not name", () => {
  const isUnneeded = unneededBy(new Map([['lib/google.py', Buffer.from('build("calendar", "v3")')]]));
  const names = ['calendar.v3.json', 'compute.v1.json', 'index.json'];
  expect(names.filter((name) => isUnneeded(`googleapiclient/discovery_cache/documents/${name}`))).toEqual([
    'compute.v1.json',
  ]);
});

test('never takes from the index a name that uv takes from elsewhere', () => {
  const read = (from: string) =>
    readDependencies(projectOf(['own>=1'], `[tool.uv.sources]\nOwn = { ${from} }`), home);
  expect(read('git = "https://example.com/own"')).toEqual(refusal(3, /`own` comes from git/));
  expect(read('path = "./wheels/own-1.0-py3-none-any.whl"')).toMatchObject({ value: [{ wheel: {} }] });
});
