import { expect, test } from '@jest/globals';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import {
  describeConfined,
  eventually,
  failure,
  isRunning,
  project,
  python,
  pythonAction,
  reply,
  run,
  runPython,
  useSandbox,
} from '../test/harness.js';
import { RuntimeUnavailableError, Sandbox } from './index.js';

interface Whereabouts {
  server: number;
  root: string;
}

const WHERE = 'json.dumps({"server": os.getppid(), "root": os.getcwd()})';
const TELL_WHERE = `await ctx.fetch("GET", ${WHERE})`;

function family(server: number): number[] {
  const children = readFileSync(`/proc/${server}/task/${server}/children`, 'utf8');
  return [server, ...children.split(' ').filter(Boolean).map(Number)];
}

test('says how to mend a missing interpreter', async () => {
  const sandbox = new Sandbox({ python: 'no-such-python' });
  const reason = expect.stringMatching(/no-such-python: it was not found.*TOKENWARD_PYTHON/);
  expect(await sandbox.status('python')).toEqual({ available: false, reason });
  await expect(sandbox.load(new Map(), 'python')).rejects.toThrow(RuntimeUnavailableError);
  expect(await sandbox.describePython(new Map(), 1)).toMatchObject({
    error: { code: 'runtime_unavailable' },
  });
  await sandbox.close();
});

describeConfined('a sandbox', () => {
  const sandbox = useSandbox();

  test('removes a disposed program after its last run', async () => {
    const body = `${TELL_WHERE}\nimport lib.late\nreturn {}`;
    const program = await sandbox.load(pythonAction(body, { files: { 'lib/late.py': '' } }), 'python');
    let root = '';
    let disposed;
    const outcome = await run(program, {
      async onFetch({ url }) {
        ({ root } = JSON.parse(url) as Whereabouts);
        disposed = program.dispose();
        return reply('');
      },
    });
    await disposed;
    expect([outcome.type, existsSync(root)]).toEqual(['result', false]);
    expect(await run(program)).toMatchObject(failure('attempt_lost'));
  });

  test('loses only the attempts in flight when the fork server dies', async () => {
    const program = await sandbox.load(pythonAction(`${TELL_WHERE}\nreturn {}`), 'python');
    const outcome = await run(program, {
      async onFetch({ url }) {
        const { server } = JSON.parse(url) as Whereabouts;
        const processes = family(server);
        process.kill(server, 'SIGKILL');
        await eventually(() => !processes.some(isRunning));
        return reply('');
      },
    });
    expect(outcome).toMatchObject(failure('attempt_lost'));
    expect((await run(program)).type).toBe('result');
  });

  test('leaves no process and no file when it closes', async () => {
    const closing = new Sandbox({ python });
    let processes: number[] = [];
    let root = '';
    const outcome = await runPython(closing, TELL_WHERE, {
      async onFetch({ url }) {
        const where = JSON.parse(url) as Whereabouts;
        [processes, root] = [family(where.server), where.root];
        await closing.close();
        return reply('');
      },
    });
    expect(outcome).toMatchObject(failure('attempt_lost'));
    expect([processes.filter(isRunning), existsSync(dirname(root))]).toEqual([[], false]);
    expect(await closing.status('python')).toMatchObject({ available: false });
  });

  test('leaves no process and no file when Node is killed', async () => {
    const source = Buffer.from(
      pythonAction(`print(${WHERE}, end="")\ntime.sleep(60)`).get('actions/try_it.py')!,
    );
    const script = `
      import { Sandbox } from ${JSON.stringify(new URL('../dist/index.js', import.meta.url).href)};
      const files = new Map([['actions/a.py', Buffer.from(process.argv[2])]]);
      const program = await new Sandbox({ python: process.argv[1] }).load(files, 'python');
      const invocation = { format: 1, input: {}, stored_inputs: [], files: {}, operation_id: '' };
      await program.run({ action: 'a', invocation, deadline: Infinity, ownTimeMs: 8000, onPrint: console.log });`;
    const node = spawn(process.execPath, ['--input-type=module', '-e', script, python, source.toString()]);
    const { server, root } = JSON.parse(String(await once(node.stdout, 'data'))) as Whereabouts;
    const processes = family(server);
    expect(processes.filter(isRunning).length).toBeGreaterThan(1);
    node.kill('SIGKILL');
    expect(await eventually(() => !processes.some(isRunning))).toBe(true);
    expect(existsSync(dirname(root))).toBe(false);
  });

  test.each([{}, { 'actions/__init__.py': '' }])(
    'imports an Action as Python would, with %j',
    async (more) => {
      const files = { ...more, 'actions/_helper.py': 'WORD = "hi"', 'actions/note.txt': 'there' };
      const body = `
      import actions.try_it, importlib.resources, inspect
      note = (importlib.resources.files(__package__) / "note.txt").read_text()
      return {"seen": [__name__, WORD, note, actions.try_it.run is run, "inspect" in inspect.getsource(run)]}`;
      expect(await runPython(sandbox, body, { top: 'from ._helper import WORD', files })).toEqual({
        type: 'result',
        result: { seen: ['actions.try_it', 'hi', 'there', true, true] },
      });
    },
  );

  test('refuses a path that leaves the project', async () => {
    await expect(sandbox.load(project({ '../escape.py': '' }), 'python')).rejects.toThrow(
      'inside the project',
    );
  });

  test('names a missing Action, and a syntax error', async () => {
    expect(await runPython(sandbox, 'return {}', { action: 'other' })).toMatchObject(
      failure('action_failed', 'The Assistant has no Action other.'),
    );
    expect(await runPython(sandbox, 'return {')).toMatchObject(
      failure('action_failed', expect.stringMatching(/^SyntaxError.*try_it.py/)),
    );
  });

  test('describes a project, and blames a crash on the file that was being imported', async () => {
    const described = await sandbox.describePython(pythonAction('return {}'), 1);
    expect(described.ok && JSON.stringify(described.report)).toContain('Try it.');
    expect(await sandbox.describePython(pythonAction('return {}', { top: 'os._exit(7)' }), 1)).toMatchObject({
      ok: false,
      error: { code: 'action_crashed' },
      at: 'actions/try_it.py',
    });
  });
});
