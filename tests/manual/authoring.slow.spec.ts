import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { parse } from 'shell-quote';
import { pytest, withPytest } from '../../packages/sdk-python/tests/pytest.js';
import { npmTest, ok, tokenward, typecheck, useFolder } from '../authoring/creator.js';
import { project } from '../support/client.js';
import { withPython } from '../support/needs.js';
import { useWorld } from '../support/world.js';
import { blocksOf } from './pages.js';

const at = useFolder();
const world = useWorld();

async function save(project: string, path: string, text: string) {
  await mkdir(dirname(join(project, path)), { recursive: true });
  await writeFile(join(project, path), text);
}

it("the README's Action installs and runs", async () => {
  const { text } = blocksOf('README.md').find(({ language }) => language === 'ts')!;
  const { client, records } = world.standIn.cloudflare;
  await world.owner.ok('PUT', '/v1/providers/cloudflare/client', {
    ...client,
    enabled_scopes: ['dns.write'],
  });
  await world.install(await project('planner', { 'actions/retire.ts': text }));
  await world.connect('planner');
  const [zone, name, address] = [records[0]!.zone_id, 'old.example.com', '192.0.2.200'];
  records.push({ ...records[0]!, id: 'f'.repeat(32), name, content: address });
  const waiting = await world.agent.call('planner/retire', { zone, address });
  expect(waiting.request.writes).toMatchObject([{ title: `Delete the A record ${name}` }]);
  const { body } = await world.owner.respond(waiting, { password: world.account.password });
  expect(body.result).toEqual({ deleted: [name] });
});

describe('the first Action', () => {
  it('works when followed from top to bottom', async () => {
    const env = { TOKENWARD_URL: world.platform.url, XDG_CONFIG_HOME: at('config') };
    // The repository is built and the platform is up already, and Jest is borrowed rather than installed.
    const done = /^(npm (run build|start|install)|export PATH=.*)$/;
    let [cwd, printed, passed] = [at(), '', 0];
    const shown: unknown[] = [];

    for (const { path, language, text } of blocksOf('docs/first-action.md')) {
      if (path) await save(cwd, path, text);
      else if (language === 'json') {
        expect(JSON.parse(printed)).toEqual(JSON.parse(text));
        shown.push(JSON.parse(text));
      } else {
        for (const line of text
          .trim()
          .split('\n')
          .filter((line) => !done.test(line))) {
          const [command, ...args] = parse(line) as string[];
          if (command === 'cd') cwd = join(cwd, args[0]!);
          else if (line === 'npm test') passed = await npmTest(cwd);
          else if (line === 'tokenward login')
            await ok(
              tokenward(
                cwd,
                ['login', '--email', world.account.email, '--password-stdin'],
                env,
                world.account.password,
              ),
            );
          else if (command === 'tokenward') printed = await ok(tokenward(cwd, args, env));
          else throw new Error(`This test cannot run: ${line}`);
        }
      }
    }
    expect([passed, shown.length]).toEqual([2, 2]);
  }, 120_000);
});

describe('the reference', () => {
  const blocks = [...blocksOf('docs/actions.md'), ...blocksOf('docs/translations.md')];
  const contractOf = (language: string) => ok(tokenward(at(language), ['check', '--json']));

  async function runsItsExamples(language: string) {
    const installed = await tokenward(at(language), ['install', '.', '--workspace', world.owner.workspace], {
      TOKENWARD_URL: world.platform.url,
      TOKENWARD_TOKEN: world.owner.token,
      XDG_CONFIG_HOME: at('config'),
    });
    expect(installed).toMatchObject({ code: 0 });
    await world.connect('dns-helper');
    expect(await world.agent.call('dns-helper/count-records', { domain: 'example.com' })).toMatchObject({
      result: { records: 3 },
    });
  }

  beforeAll(async () => {
    for (const [language, other] of Object.entries({ typescript: 'python', python: 'ts' })) {
      await ok(tokenward(at(), ['new', language, '--language', language]));
      await rm(at(language, 'actions'), { recursive: true });
      await rm(at(language, 'tests', language === 'python' ? 'test_greet.py' : 'greet.test.ts'));
      for (const { path, text } of blocks.filter((block) => block.language !== other))
        await save(at(language), path!, text);
    }
  });

  it('has TypeScript that type-checks and passes its tests', async () => {
    await ok(typecheck(at('typescript')));
    expect(await npmTest(at('typescript'))).toBe(2);
  });

  it('has TypeScript that installs and runs', () => runsItsExamples('typescript'));

  it('shows a plan in the terminal', async () => {
    const [, ...args] = parse(blocksOf('docs/plans.md#in-the-terminal')[0]!.text) as string[];
    const env = { TOKENWARD_INPUT_NOTES_KEY: 'key-0123456789abcdef' };
    expect(await ok(tokenward(at('typescript'), args, env))).toContain('Renew in May.');
  });

  it('has a manifest that serves the Action with no code', async () => {
    const manifest = blocks.find(({ path }) => path === 'shimpz.toml')!.text;
    const { path, text } = blocksOf('docs/data-actions.md')[0]!;
    await save(at('data'), 'shimpz.toml', manifest.replace(/\[integrations.*\n.*\n/, ''));
    await save(at('data'), path!, text);
    expect(JSON.parse(await contractOf('data')).actions).toMatchObject([
      { id: 'update-note', effect: 'mutating' },
    ]);
  });

  withPytest('in pytest', () => {
    it('has Python that passes its tests', () => {
      expect(pytest(at('python'))).toEqual({ code: 0, output: expect.stringContaining('2 passed') });
    });
  });

  withPython('in Python', () => {
    it('has the same contract as in TypeScript', async () => {
      expect(await contractOf('python')).toBe(await contractOf('typescript'));
    });

    it('installs and runs', async () => {
      const manifest = blocks.find(({ path }) => path === 'shimpz.toml')!.text;
      await save(at('python'), 'shimpz.toml', manifest.replace('1.0.0', '1.0.1'));
      await runsItsExamples('python');
    });
  });
});

withPython('format 1', () => {
  it('asks for its authorization as the page shows', async () => {
    await ok(tokenward(at(), ['new', 'older', '--language', 'python', '--spec', '1']));
    const action = `from typing import TypedDict
from shimpz import Context, action, text

class Done(TypedDict):
    done: bool

@action(description="Add a record.", human_requests=["auth:password"])
async def run(*, ctx: Context) -> Done:
    ${blocksOf('docs/format-1.md#its-writes')[0]!.text}    return {"done": True}
`;
    await save(at('older'), 'actions/add.py', action);
    expect(await ok(tokenward(at('older'), ['check', '--json']))).toContain('Add this record?');
  });
});
