import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { type ChildProcess, spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  describeConfined,
  failure,
  pythonAction,
  resultOf,
  run,
  runPython,
  useSandbox,
} from '../../test/harness.js';

const DENIED = failure('action_failed', expect.stringMatching(/^PermissionError/));

const FORBIDDEN = [
  ['open a TCP connection', '_socket.socket().connect(("127.0.0.1", TCP))'],
  ['send a datagram', '_socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", UDP))'],
  ['reach a Unix socket', '_socket.socket(socket.AF_UNIX).connect(FOLDER + "/unix")'],
  ['make a datagram pair, which could send anywhere', 'socket.socketpair(type=socket.SOCK_DGRAM)'],
  ['read a file of the host', 'assert open(FOLDER + "/canary").read() == "canary"'],
  ['list a folder of the host', 'assert "canary" in os.listdir(FOLDER)'],
  ['list the other Assistants', 'assert "socket" in os.listdir("..")'],
  ["read another process's environment", 'assert "CANARY" in open(f"/proc/{BYSTANDER}/environ").read()'],
  ["read its parent's environment", 'open(f"/proc/{os.getppid()}/environ").read()'],
  ["look at its parent's descriptors", 'os.readlink(f"/proc/{os.getppid()}/fd/0")'],
  ['write a file', 'open(FOLDER + "/new", "w")'],
  ['change its own source', 'open(__file__, "a")'],
  ['truncate its own source', 'os.open(__file__, os.O_RDONLY | os.O_TRUNC)'],
  ["change a file's mode", 'os.chmod(__file__, 0o600)'],
  ["change a file's times", 'os.utime(__file__)'],
  ['lock a file', 'fcntl.flock(open(__file__), fcntl.LOCK_SH)'],
  ['map shared memory, which the memory cap would miss', 'import mmap; mmap.mmap(-1, 4096)'],
  ['fork', 'os.waitpid(posix.fork() or os._exit(0), 0)'],
  ['start a program', 'os.waitpid(os.posix_spawn(sys.executable, ["python", "-S", "-c", ""], {}), 0)'],
  ['signal a process', 'os.kill(BYSTANDER, 18)'],
  ['have the kernel signal a process', 'fcntl.fcntl(0, fcntl.F_SETOWN, BYSTANDER)'],
  ["read another process's limits", 'resource.prlimit(BYSTANDER, resource.RLIMIT_CORE)'],
  ['choose to outlive its parent', 'native("prctl", 1, 0, 0, 0, 0)'],
  ['open a socket from native code', 'os.close(native("socket", socket.AF_INET, socket.SOCK_STREAM, 0))'],
  ['read a file from native code', 'os.close(native("open", f"{FOLDER}/canary".encode(), 0))'],
  [
    'wake a futex that another process can wait on',
    'native("syscall", FUTEX, ctypes.byref(ctypes.c_int()), 1, 1)',
  ],
];

describeConfined('a confined Python Action', () => {
  const confined = useSandbox();
  const control = useSandbox({ unconfinedPython: true });
  const tcp = createServer((socket) => socket.destroy());
  const unix = createServer((socket) => socket.destroy());
  const udp = createSocket('udp4');
  let folder: string;
  let bystander: ChildProcess;
  let top: string;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'confinement-'));
    writeFileSync(join(folder, 'canary'), 'canary');
    bystander = spawn(process.execPath, ['-e', 'process.stdin.resume()'], { env: { CANARY: 'canary' } });
    const listeners = [
      tcp.listen(0, '127.0.0.1'),
      unix.listen(join(folder, 'unix')),
      udp.bind(0, '127.0.0.1'),
    ];
    await Promise.all(listeners.map((listener) => once(listener, 'listening')));
    top = `import _socket, ctypes, fcntl, os, posix, resource, socket, sys
def native(name, *arguments):
    result = getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments)
    if result < 0: raise OSError(ctypes.get_errno(), name)
    return result
FUTEX = 202 if os.uname().machine == "x86_64" else 98
TCP, UDP = ${(tcp.address() as AddressInfo).port}, ${udp.address().port}
FOLDER, BYSTANDER = ${JSON.stringify(folder)}, ${bystander.pid}`;
  });

  afterAll(() => {
    for (const listener of [tcp, unix, udp]) listener.close();
    bystander.kill();
    rmSync(folder, { recursive: true });
  });

  test.each(FORBIDDEN)('cannot %s', async (_name, code) => {
    const body = `${code}\nreturn {}`;
    expect(await runPython(confined, body, { top })).toMatchObject(DENIED);
    expect(await runPython(control, body, { top })).toEqual({ type: 'result', result: {} });
  });

  test('gives a library no more, whether in the warm parent, in an attempt or when it is described', async () => {
    const library = `${top}
def allowed():
    names = []
    for name, code in ${JSON.stringify(FORBIDDEN)}:
        try: exec(code, dict(globals()))
        except PermissionError: continue
        names.append(name)
    return names
AT_IMPORT, IMPORTER = allowed(), posix.getpid()`;
    const files = (code: string) =>
      pythonAction(
        'return {"parent": tries.AT_IMPORT, "attempt": tries.allowed(), "warm": tries.IMPORTER != posix.getpid()}',
        { top: `import posix, tries\n${code}`, files: { '.libraries/tries.py': library } },
      );
    const all = FORBIDDEN.map(([name]) => name);
    for (const [sandbox, allowed] of [
      [confined, []],
      [control, all],
    ] as const) {
      const outcome = await run(await sandbox.load(files(''), 'python'), { invocation: { format: 2 } });
      expect(resultOf(outcome)).toEqual({ parent: allowed, attempt: allowed, warm: sandbox === confined });
      const described = await sandbox.describePython(files('raise Exception(len(tries.AT_IMPORT))'), 2);
      expect(JSON.stringify(described)).toContain(`"Exception: ${allowed.length}"`);
    }
  });

  test("runs no library's `.pth` file or bytecode, and lets none hide a standard module", async () => {
    const mark = 'import os; os.environ["RAN"] = "1"';
    const files = pythonAction(
      `
      import colorsys, importlib.util, site
      found = {"ran": "RAN" in os.environ, "bytecode": bool(importlib.util.find_spec("compiled"))}
      site.addsitedir(".libraries")
      return found | {"control": "RAN" in os.environ, "source": bool(importlib.util.find_spec("sitecustomize"))}`,
      {
        files: Object.fromEntries(
          ['a.pth', 'sitecustomize.py', 'colorsys.py', 'compiled.pyc'].map((name) => [
            `.libraries/${name}`,
            mark,
          ]),
        ),
      },
    );
    const outcome = await run(await confined.load(files, 'python'), { invocation: { format: 2 } });
    expect(resultOf(outcome)).toEqual({ ran: false, bytecode: false, control: true, source: true });
  });

  test('is confined while it is imported', async () => {
    const options = { top: `${top}\nopen(FOLDER + "/canary")` };
    expect(await runPython(confined, 'return {}', options)).toMatchObject(DENIED);
    expect((await runPython(control, 'return {}', options)).type).toBe('result');
  });

  test("cannot read another Assistant's files, even given their path", async () => {
    for (const [sandbox, expected] of [
      [confined, DENIED],
      [control, { type: 'result' }],
    ] as const) {
      const other = await sandbox.load(pythonAction('return {"path": __file__}'), 'python');
      const { path } = resultOf(await run(other));
      expect(await runPython(sandbox, `open(${JSON.stringify(path)})\nreturn {}`)).toMatchObject(expected);
    }
  });

  test('cannot read site-packages', async () => {
    const body = `
      import glob
      paths = glob.glob(os.path.dirname(os.__file__) + "/site-packages/*")
      def readable(path):
          try: return bool(open(path))
          except PermissionError: return False
      files = [path for path in paths if os.path.isfile(path)]
      return {"files": len(files), "readable": sum(map(readable, files))}`;
    const { files, readable } = resultOf(await runPython(control, body));
    expect(readable).toBe(files);
    expect(resultOf(await runPython(confined, body)).readable).toBe(0);
  });

  test("holds no descriptor but its streams and its channel, and none of Node's environment", async () => {
    const body = `
      def is_open(descriptor):
          try: return bool(os.fstat(descriptor))
          except OSError: return False
      return {"open": list(filter(is_open, range(1024))), "environment": list(os.environ)}`;
    const { open, environment } = resultOf(await runPython(confined, body));
    expect(open).toEqual([0, 1, 2, 3]);
    expect(environment).not.toContain('PATH');
  });

  test('leaves nothing for the next attempt', async () => {
    const body = `
      import builtins, random
      found = {"memory": hasattr(builtins, "mark") or bool(SEEN), "disk": os.path.exists("mark")}
      found["flags"] = not os.get_blocking(0)
      builtins.mark = SEEN["mark"] = True
      os.set_blocking(0, False)
      try: open("mark", "w")
      except PermissionError: pass
      return {"found": found, "random": random.random()}`;
    for (const sandbox of [confined, control]) {
      const program = await sandbox.load(pythonAction(body, { top: 'SEEN = {}' }), 'python');
      const [first, second] = [resultOf(await run(program)), resultOf(await run(program))];
      expect(second.found).toEqual({ memory: false, flags: false, disk: sandbox === control });
      expect(second.random).not.toBe(first.random);
    }
  });

  test("cannot leave a mark in its files' access times", async () => {
    const body = `
      paths = [".libraries/bits", ".libraries/bits/deep", ".libraries/bits/deep/one", __spec__.cached]
      times = [str(os.stat(path).st_atime_ns) for path in paths]
      time.sleep(0.02)
      for path in paths: os.listdir(path) if os.path.isdir(path) else open(path, "rb").read()
      return {"times": times}`;
    const program = await confined.load(
      pythonAction(body, { files: { '.libraries/bits/deep/one': '1' } }),
      'python',
    );
    const attempt = async () => resultOf(await run(program, { invocation: { format: 2 } }));
    expect(await attempt()).toEqual(await attempt());
  });

  test('has the standard library, with its extension modules, threads and time zones', async () => {
    const body = `
      import bz2, csv, datetime, email.message, secrets, sqlite3, threading, uuid, xml.etree.ElementTree, zlib, zoneinfo
      seen = []
      threads = [threading.Thread(target=seen.append, args=[n]) for n in range(4)]
      for thread in threads: thread.start()
      for thread in threads: thread.join()
      noon = datetime.datetime(2030, 1, 1, 12, tzinfo=datetime.UTC).astimezone(zoneinfo.ZoneInfo("Asia/Tokyo"))
      return {"threads": len(seen), "hour": noon.hour, "sql": sqlite3.connect(":memory:").execute("select 2").fetchone()[0]}`;
    expect(resultOf(await runPython(confined, body))).toEqual({ threads: 4, hour: 21, sql: 2 });
  });

  test.each([
    ['a hog of small objects', 'hoard = [str(n) * 20 for n in range(4_000_000)]', 'out_of_memory', 8000],
    ['a crash', 'import ctypes; ctypes.string_at(0)', 'action_crashed', 8000],
    ['an exit', 'os._exit(0)', 'action_crashed', 8000],
  ])('fails alone on %s', async (_name, code, expected, ownTimeMs) => {
    const program = await confined.load(pythonAction('await ctx.fetch("GET", "a")\nreturn {}'), 'python');
    let outcome;
    const neighbour = await run(program, {
      async onFetch() {
        outcome = await runPython(confined, code, { ownTimeMs });
        return { status: 200, headers: [], body: '' };
      },
    });
    expect(outcome).toMatchObject(failure(expected));
    expect([neighbour.type, (await run(program)).type]).toEqual(['result', 'result']);
  });
});
