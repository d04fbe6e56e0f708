// A creator's own tools, on a project from `tokenward new`. Each wrong use is marked, and an unneeded mark is an error too.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { python, pytest, withPytest } from '../../../../packages/sdk-python/tests/pytest.js';

const CLI = join(process.cwd(), 'apps/cli/bin/tokenward.js');
const scratch = mkdtempSync(join(tmpdir(), 'tokenward-editors-'));
afterAll(() => rmSync(scratch, { recursive: true }));

function expectToPass(folder: string, command: string, ...args: string[]): string {
  const { status, stdout, stderr } = spawnSync(command, args, {
    cwd: join(scratch, folder),
    encoding: 'utf8',
  });
  expect(status === 0 ? '' : `${status}\n${stdout}${stderr}`).toBe('');
  return stdout + stderr;
}

function create(language: string, files: Record<string, string>): void {
  expectToPass('.', process.execPath, CLI, 'new', language, '--language', language);
  for (const [path, text] of Object.entries(files)) writeFileSync(join(scratch, language, path), text);
}

/** The block that the page on libraries gives for this file. */
function fromDocs(path: string): Record<string, string> {
  const [, block = ''] = readFileSync('docs/libraries.md', 'utf8').split(`\`${path}\`:`);
  return { [path]: /```\w+\n([^]*?)```/.exec(block)![1]! };
}

const TYPESCRIPT = {
  ...fromDocs('actions/close-stale.ts'),
  ...fromDocs('tests/close-stale.test.ts'),
  'actions/kinds.ts': `import { action, type File, type Integer } from '@tokenward/sdk';
import { z } from 'zod';

export enum Level { Low = 'low', High = 'high' }
type Json = string | number | null | Json[] | { [name: string]: Json };
interface Tree { children: Tree[] }
const Owner = z.object({ login: z.string(), id: z.number().nullable() });

interface Input extends Pick<z.infer<typeof Owner>, 'id'> {
  level: Level;
  span?: [Integer, string];
  counts?: Record<string, number>;
  extra?: Json;
  tree?: Tree;
  file?: File;
}

export const run = action({ description: 'Take every kind.' }, async ({ span, extra = null, tree }: Input, ctx) => {
  // @ts-expect-error
  await ctx.fetch('FETCH', 'https://example.com');
  // @ts-expect-error
  ctx.describePlan(1);
  const pick: 'a' = await ctx.requestInput({ kind: 'choice', title: '', description: '', label: '', options: [{ value: 'a', label: 'A' }] });
  return { pick, span, extra, tree, at: new Date(), files: [ctx.createFile('a.txt', 'a')] };
});

// @ts-expect-error
action({ description: 'Wrong.', humanRequests: ['input:colour'] }, async () => ({}));
// @ts-expect-error
action({ description: 'Wrong.' }, async (): Promise<{ count: Integer }> => ({ count: '1' }));
`,
  'tests/kinds.ts': `import { action } from '@tokenward/sdk';
import { runAction, Upload } from '@tokenward/sdk/testing';
import { Level, run } from '../actions/kinds.js';

const input = { id: null, level: Level.Low };
const { result } = await runAction(run, { ...input, span: [1, 'a'], extra: [{ a: [1] }], file: new Upload('a', 'a') });
result! satisfies { at: string; files: string[]; span?: [number, string]; extra: unknown; tree?: { children: object[] } };
if (Array.isArray(result!.extra)) result!.extra.map(String);
await runAction(action({ description: 'Take nothing.' }, async () => ({})), {});

// @ts-expect-error
await runAction(run, { id: 1 });
// @ts-expect-error
await runAction(run, { ...input, span: ['a', 1] });
// @ts-expect-error
await runAction(run, { ...input, file: 'a.txt' });
// @ts-expect-error
await runAction(run, input, { replies: [{ url: '' }] });
// @ts-expect-error
result!.at.getTime();
// @ts-expect-error
result!.absent;
`,
  'tests/axios.test.ts': `import { expect, test } from '@jest/globals';
import { action } from '@tokenward/sdk';
import { runAction } from '@tokenward/sdk/testing';
import axios from 'axios';

test('answers a client that uses node:https', async () => {
  const url = 'https://localhost:1/notes';
  const run = action({ description: 'Add.' }, async () => (await axios.post(url, { text: 'a' }, { timeout: 5000 })).data);
  const outcome = await runAction(run, {}, { replies: [{ method: 'POST', url, json: { id: 1 } }] });
  const [plan] = await outcome.plans();
  expect([outcome.result, plan?.writes[0]?.json(), plan?.complete]).toEqual([{ id: 1 }, { text: 'a' }, true]);
});
`,
};

const PYTHON = {
  ...fromDocs('actions/close_stale.py'),
  'tests/test_close_stale.py': `from actions.close_stale import run
from shimpz.testing import Reply, run_action

ISSUES = "https://api.github.com/repos/acme/site/issues"


def test_closes_the_stale_issues_in_one_plan():
    outcome = run_action(
        run,
        {"repo": "acme/site"},
        replies=[
            Reply("GET", f"{ISSUES}?labels=stale", json=[{"number": 1}, {"number": 2}]),
            Reply("PATCH", f"{ISSUES}/1"),
            Reply("PATCH", f"{ISSUES}/2"),
        ],
    )
    assert outcome.result == {"closed": 2}
    [plan] = outcome.plans()
    assert [write.url for write in plan.writes] == [f"{ISSUES}/1", f"{ISSUES}/2"]
`,
  'tests/kinds.py': `from typing import assert_type

from actions.close_stale import Closed, run
from shimpz import Context, File, action
from shimpz.testing import Call, Reply, run_action


@action(description="Ask.", human_requests=["approval"])
async def ask(ctx: Context) -> File:
    assert_type((await ctx.fetch("GET", "")).header("link"), str | None)
    await ctx.fetch("POST", "", body={})  # type: ignore[arg-type]
    ctx.request_auth("fingerprint", title="", description="")  # type: ignore[arg-type]
    return ctx.create_file("a.txt", "a")


assert_type(run("a/b"), Closed)
assert_type(run_action(ask, {}).plans()[0].writes, list[Call])
run(1)  # type: ignore[arg-type]
run()  # type: ignore[call-arg]
action(description="", effect="readonly")  # type: ignore[arg-type]
action(description="", human_requests=["input:colour"])  # type: ignore[list-item]
Reply("GET", "", error="lost")  # type: ignore[arg-type]
run_action(run, {}).plan  # type: ignore[attr-defined]
`,
};

describe('a TypeScript Assistant with libraries', () => {
  beforeAll(() => {
    create('typescript', TYPESCRIPT);
    expectToPass(
      'typescript',
      'npm',
      'install',
      '--ignore-scripts',
      '--no-audit',
      '@octokit/core@7',
      'axios@1',
      'zod@4',
    );
  }, 300_000);

  it('has right types in tsc', () => void expectToPass('typescript', 'npm', 'run', 'typecheck'));

  it('passes its tests in Jest', () =>
    expect(expectToPass('typescript', 'npm', 'test')).toContain('3 passed'));
});

withPytest(
  'a Python Assistant with libraries',
  () => {
    beforeAll(() => create('python', PYTHON));

    it('has right types in mypy', () => {
      const checked = expectToPass('python', python, '-m', 'mypy', '--strict', '--allow-untyped-defs', '.');
      expect(checked).toContain('no issues found in 5 source files');
    });

    it('passes its tests in pytest', () => {
      expect(pytest(join(scratch, 'python'))).toEqual({
        code: 0,
        output: expect.stringContaining('2 passed'),
      });
    });
  },
  ['httpx', 'mypy', 'pydantic'],
);
