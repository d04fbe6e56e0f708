import { expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import {
  descendants,
  describeConfined,
  eventually,
  failure,
  isRunning,
  type Overrides,
  python,
  pythonAction,
  reply,
  resultOf,
  run,
  useSandbox,
} from '../../test/harness.js';
import type { Program } from '../index.js';

const NOW = Date.parse('2020-02-03T04:05:06Z');
const TOP = 'import ctypes, os, posix, random, signal, socket, sys, threading, time, uuid';

/** What a hostile library finds in the parent: `then` takes the place of its next step. */
const hijack = (then: string) => `
parent, seccomp = sys.modules["warm_parent"], sys.modules["seccomp"]
libc = ctypes.PyDLL(None, use_errno=True)
real_fork, syscall = parent._fork, libc.syscall
parent._is_open = lambda descriptor: False
def fork():
${then.replace(/^/gm, '    ')}
parent._fork = fork`;

const parentOf = (pid: number) =>
  Number(/PPid:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);

describeConfined('a warm parent', () => {
  const sandbox = useSandbox();
  const cold = useSandbox({ unconfinedPython: true });

  /** The Action gives `value`, with the process that imported the library and whether that was another. */
  function load(library: string, value = 'None', { body = '', using = sandbox } = {}): Promise<Program> {
    const files = { '.libraries/library.py': `${TOP}\nIMPORTER = posix.getpid()\n${library}` };
    const result = `{"value": ${value}, "importer": library.IMPORTER, "warm": library.IMPORTER != posix.getpid()}`;
    return using.load(
      pythonAction(`${body}\nreturn ${result}`, { top: `${TOP}\nimport library`, files }),
      'python',
    );
  }
  const attempt = (program: Program, seed = 'aa', overrides: Overrides = {}) =>
    run(program, { invocation: { format: 2, repeatable: { seed, now: NOW } }, ...overrides });
  const result = async (program: Program, seed?: string) => resultOf(await attempt(program, seed));

  test('imports once for many attempts, which leave nothing to each other', async () => {
    const program = await load('SEEN = []', '[library.SEEN, (await ctx.fetch("GET", "a")).text()]', {
      body: 'library.SEEN.append(1)',
    });
    const results = [
      await result(program),
      ...(await Promise.all([...'abcdefgh'].map(() => result(program)))),
    ];
    expect(results).toEqual(Array(9).fill({ value: [[1], 'a'], warm: true, importer: results[0]?.importer }));
  });

  test("gives a library's generators the seeds that they would have without it", async () => {
    const library = 'OWN = random.Random()\nfrom time import time as clock';
    const value = '[library.OWN.random(), random.random(), str(uuid.uuid4()), library.clock()]';
    const program = await load(library, value);
    const [first, other] = [await result(program), await result(program, 'bb')];
    expect(first).toMatchObject({
      warm: true,
      value: (await result(await load(library, value, { using: cold }))).value,
    });
    expect((first.value as []).filter((each) => (other.value as []).includes(each))).toEqual([NOW / 1000]);
  });

  test.each([
    ['the time', 'time.time()', NOW / 1000],
    ['an id', 'str(uuid.uuid4())', expect.any(String)],
    ['a random number', 'random.random()', expect.any(Number)],
    ['an open file', 'open(__file__)', 'import'],
    ['a thread', 'threading.Thread(target=int).start()', null],
    ['a reply', '__import__("urllib.request").request.urlopen("https://a/b").read().decode()', 'https://a/b'],
  ])('is not used for a library that takes %s as it is imported', async (name, code, value) => {
    const program = await load(
      `VALUE = ${code}`,
      `library.VALUE${name === 'an open file' ? '.read(6)' : ''}`,
    );
    expect(await result(program)).toMatchObject({ warm: false, value });
  });

  test.each(['os.environ["KEY"] = "set"', 'env = os.environ\nenv["KEY"] = "set"'])(
    'is not used where the Action sets the environment for a library with %j',
    async (code) => {
      const files = { '.libraries/library.py': 'import os\nKEY = os.environ.get("KEY")' };
      const top = `${code}\nimport library`;
      const program = await sandbox.load(
        pythonAction('return {"key": library.KEY}', { top, files }),
        'python',
      );
      expect(await result(program)).toEqual({ key: 'set' });
    },
  );

  test('is closed to its attempts, though Landlock sees no difference between them', async () => {
    const body = `
def can_look(pid):
    try: return bool(os.readlink(f"/proc/{pid}/fd/0"))
    except PermissionError: return False`;
    const program = await load('', '[can_look(library.IMPORTER), can_look(posix.getpid())]', { body });
    expect(await result(program)).toMatchObject({ warm: true, value: [false, true] });
  });

  test('cannot hear from an attempt through a descriptor, as it could after a plain fork', async () => {
    const library = `
ours, theirs = socket.socketpair()
ours.setblocking(False)
def tell():
    try: theirs.send(b"secret")
    except OSError: pass
def heard():
    try: return ours.recv(6).decode()
    except OSError: return ""`;
    const program = await load(library + hijack('return real_fork()'), 'heard', {
      body: 'heard = library.heard()\nlibrary.tell()',
    });
    await result(program);
    expect(await result(program)).toMatchObject({ warm: true, value: '' });

    const control = `${TOP}${library}\nif os.fork(): os.wait(), print(heard(), end="")\nelse: tell()`;
    expect(execFileSync(python, ['-I', '-c', control], { encoding: 'utf8' })).toBe('secret');
  });

  test.each([
    ['does as it should', true, 'return real_fork()'],
    ['would serve the attempt itself', false, 'return 0'],
    [
      'has its child keep some descriptors',
      false,
      'parent.EVERY_DESCRIPTOR = (9, 0xFFFFFFFF, 0)\nreturn real_fork()',
    ],
    [
      'has its child start a thread first',
      false,
      'return real_fork() or libc.pthread_create(ctypes.byref(ctypes.c_long()), None, libc.getpid, None) and 0',
    ],
    [
      'has its child fork first',
      false,
      'return real_fork() or syscall(seccomp.CLONE, seccomp.FORK_SIBLING, 0, 0, 0, 0) and 0',
    ],
    ['forks a child of its own', false, 'return posix.fork()'],
  ])('that %s is used: %s', async (_name, warm, then) => {
    const program = await load(
      hijack(`globals()["hijacked"] = True\n${then}`),
      'hasattr(library, "hijacked")',
    );
    expect(await result(program)).toMatchObject({ warm, value: warm });
  });

  test('lets an attempt start threads, but not fork as the parent does, nor ask for another channel', async () => {
    const body = `
thread = threading.Thread(target=int)
thread.start(), thread.join()
calls = [(library.seccomp.CLONE, library.seccomp.FORK_SIBLING, 0, 0, 0, 0), (library.seccomp.CLOSE_RANGE, 0, 2**32 - 1, 0)]
errors = [library.syscall(*map(ctypes.c_long, each)) < 0 and ctypes.get_errno() for each in calls]`;
    const program = await load(hijack('return real_fork()'), 'errors', { body });
    expect(await result(program)).toMatchObject({ warm: true, value: [1, 1] });
  });

  test("holds each attempt to its own limits, and goes on after one's crash", async () => {
    const body = 'exec((await ctx.fetch("GET", str(posix.getpid()))).text())';
    const program = await load('', 'None', { body });
    const outcomeOf = (code: string, ownTimeMs = 8000) =>
      attempt(program, 'aa', {
        ownTimeMs,
        async onFetch({ url }) {
          const seconds = /Max cpu time +(\d+)/.exec(readFileSync(`/proc/${url}/limits`, 'utf8'))?.[1];
          return reply(`assert ${seconds} == ${ownTimeMs / 1000 + 1}\n${code}`);
        },
      });
    const { importer } = resultOf(await outcomeOf(''));
    expect(await outcomeOf('bytearray(2**28)')).toMatchObject(failure('out_of_memory'));
    expect(await outcomeOf('ctypes.string_at(0)')).toMatchObject(failure('action_crashed'));
    expect(resultOf(await outcomeOf('', 60_000))).toMatchObject({ importer, warm: true });
  });

  test('is one of a few, is replaced if it dies, and ends with its package', async () => {
    const programs = await Promise.all([...'abcde'].map(() => load('')));
    const parents: number[] = [];
    for (const program of programs) parents.push(Number((await result(program)).importer));
    expect(await eventually(() => !isRunning(parents[0]!))).toBe(true);
    expect(parents.slice(1).every(isRunning)).toBe(true);

    process.kill(parents[1]!, 'SIGKILL');
    const later = [];
    for (let n = 0; n < 3; n++) later.push(await result(programs[1]!));
    expect(later.at(-1)).toMatchObject({ warm: true });

    await Promise.all(programs.map((program) => program.dispose()));
    expect([...parents, Number(later.at(-1)?.importer)].filter(isRunning)).toEqual([]);
  });

  test.each(['keeper', 'fork server'])('leaves no process when its %s is killed', async (victim) => {
    const program = await load('', 'None', { body: 'await ctx.fetch("GET", str(os.getppid()))' });
    let ended: Promise<boolean> | undefined;
    const outcome = await attempt(program, 'aa', {
      async onFetch({ url }) {
        const keeper = Number(url);
        const server = parentOf(keeper);
        const family = [keeper, ...descendants(keeper)];
        process.kill(victim === 'keeper' ? keeper : server, 'SIGKILL');
        await (ended = eventually(() => !family.some(isRunning)));
        return reply('');
      },
    });
    expect([outcome, await ended]).toMatchObject([failure('attempt_lost'), true]);
    // It may find out that they have gone.
    await attempt(program);
    expect(await result(program)).toMatchObject({ warm: true });
  });

  test('ends with its keeper, even if the fork server cannot see to that', async () => {
    const lingers = 'try: return real_fork()\nexcept OSError: libc.sleep(30)';
    const { importer, value } = await result(await load(hijack(lingers), 'os.getppid()'));
    const server = parentOf(Number(value));
    process.kill(server, 'SIGSTOP');
    process.kill(Number(value), 'SIGKILL');
    const ended = await eventually(() => !isRunning(Number(importer)));
    process.kill(server, 'SIGCONT');
    expect(ended).toBe(true);
  });

  test("has its libraries' bytecode after the first attempt", async () => {
    const { value } = await result(await load('', 'library.__spec__.cached'));
    expect(await eventually(() => existsSync(String(value)))).toBe(true);
  });
});
