import { execFileSync } from 'node:child_process';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { relative } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { readProject } from '@tokenward/archive';
import { pytest, withPytest } from '../../packages/sdk-python/tests/pytest.js';
import { withPython } from '../support/needs.js';
import { inRepo } from '../support/processes.js';
import { npmTest, ok, tokenward, typecheck, useFolder } from './creator.js';

const at = useFolder();
const git = (cwd: string, ...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
    cwd,
    env: { PATH: process.env.PATH },
    stdio: 'pipe',
  });

/** Makes a project, and leaves only a clone of it, in the folder named for its language. */
async function cloneOfNew(language: string) {
  await ok(tokenward(at(), ['new', 'hello', '--language', language]));
  for (const step of ['init', 'add .', 'commit -m First', `clone . ../${language}`])
    git(at('hello'), ...step.split(' '));
  await rm(at('hello'), { recursive: true });
}

async function checksAndRuns(language: string) {
  const contract = JSON.parse(await ok(tokenward(at(language), ['check', '--json'])));
  expect(contract.actions).toMatchObject([
    { id: 'greet', input_schema: { properties: { name: { maxLength: 80 } } } },
  ]);
  const result = await ok(tokenward(at(language), ['run', 'greet', '--input', '{"name":"Ada"}']));
  expect(JSON.parse(result)).toEqual({ message: 'Hello, Ada!' });
}

describe('a new TypeScript Assistant, once committed and cloned', () => {
  beforeAll(() => cloneOfNew('typescript'));

  it('checks and runs', () => checksAndRuns('typescript'));

  it("resolves the SDK's types, and not Node's, before anything is installed", async () => {
    await ok(typecheck(at('typescript')));
    const wrong = at('typescript', 'actions', 'wrong.ts');
    await writeFile(wrong, "import { text } from '@tokenward/sdk';\ntext(1);\nnew URL(process.title);\n");
    const { stdout } = await typecheck(at('typescript'));
    await rm(wrong);
    expect(stdout.trim().split('\n')).toEqual([
      expect.stringContaining("'number'"),
      expect.stringContaining("'title'"),
    ]);
  });

  it('passes its own test', async () => expect(await npmTest(at('typescript'))).toBe(1));

  it('uploads without the copy of the SDK', async () => {
    const files = await readProject(at('typescript'));
    expect(files.ok && [...files.value.keys()].filter((path) => path.includes('sdk'))).toEqual([]);
  });
});

describe('a new Python Assistant, once committed and cloned', () => {
  beforeAll(() => cloneOfNew('python'));

  withPython('in the sandbox', () => it('checks and runs', () => checksAndRuns('python')));

  withPytest('in pytest', () => {
    it('passes its own test', () => {
      expect(pytest(at('python'))).toEqual({ code: 0, output: expect.stringContaining('1 passed') });
    });
  });
});

describe('tokenward new', () => {
  it('fills an empty folder, and says what to type next', async () => {
    await mkdir(at('empty'));
    const run = await tokenward(at(), ['new', 'empty']);
    expect(run).toEqual({
      code: 0,
      stdout: '',
      stderr: expect.stringMatching(/cd empty\n +tokenward check/),
    });
    expect(await readFile(at('empty', 'shimpz.toml'), 'utf8')).toContain('id = "empty"');
    expect(await readdir(at('empty'))).toContain('.gitignore');
  });

  it.each(['', 'My App', '../up', 'a"\nb', 'postgres', 'a'.repeat(41)])(
    'refuses the name %j',
    async (name) => {
      await mkdir(at('names'), { recursive: true });
      const before = await readdir(at());
      const run = await tokenward(at('names'), ['new', name]);
      expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining("the Assistant's id") });
      expect([await readdir(at('names')), await readdir(at())]).toEqual([[], before]);
    },
  );

  it('leaves a file, or a folder that is not empty, as it was', async () => {
    await mkdir(at('taken'));
    await writeFile(at('taken', 'notes'), 'mine');
    for (const run of [
      await tokenward(at(), ['new', 'taken']),
      await tokenward(at('taken'), ['new', 'notes']),
    ])
      expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('not an empty folder') });
    expect(await readdir(at('taken'))).toEqual(['notes']);
    expect(await readFile(at('taken', 'notes'), 'utf8')).toBe('mine');
  });

  it('has every template in the published package', async () => {
    const cwd = inRepo('apps/cli');
    const [{ files }] = JSON.parse(
      execFileSync('npm', ['pack', '--dry-run', '--json'], { cwd, encoding: 'utf8' }),
    );
    const templates = (await readdir(`${cwd}/templates`, { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile())
      .map((entry) => relative(cwd, `${entry.parentPath}/${entry.name}`));
    expect(files.map(({ path }: { path: string }) => path)).toEqual(expect.arrayContaining(templates));
  });
});
