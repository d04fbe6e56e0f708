import { expect, test } from '@jest/globals';
import type { FetchFrame, FetchReply } from '@tokenward/contracts';
import { setTimeout } from 'node:timers/promises';
import {
  describeConfined,
  failure,
  type Overrides,
  python,
  pythonAction,
  reply,
  resultOf,
  run,
  runPython,
  type Shape,
  useSandbox,
} from '../../test/harness.js';
import { Sandbox } from '../index.js';

const top = `import asyncio, http.client, logging, queue, threading, uuid
from concurrent.futures import ThreadPoolExecutor, as_completed
from urllib.request import Request, urlopen
def get(path, data=None): return urlopen(f"https://a/{path}", data).read().decode()`;

describeConfined('Python in format 2', () => {
  const sandbox = useSandbox();
  const attempt = (body: string, options: Shape & Overrides = {}) =>
    runPython(sandbox, body, {
      top,
      invocation: { format: 2, repeatable: { seed: 'aa', now: 0 } },
      ...options,
    });

  async function callsOf(body: string, answer: (frame: FetchFrame) => FetchReply = () => reply('')) {
    const calls: FetchFrame[] = [];
    const outcome = await attempt(body, { onFetch: async (frame) => (calls.push(frame), answer(frame)) });
    return { calls, result: resultOf(outcome) };
  }

  test('is the same once a fork server has set it up in advance, and stays out of format 1', async () => {
    const body = `
      import logging, posix, random, socket
      logging.getLogger("own").info("hello")
      seen = [socket.gethostname() == "sandbox", time.time() == 5, random.random()]
      return {"server": posix.getppid(), "seen": seen}`;
    const fresh = new Sandbox({ python });
    const program = await fresh.load(pythonAction(body), 'python');
    async function look(invocation: Overrides['invocation']) {
      let printed = '';
      const result = resultOf(await run(program, { invocation, onPrint: (text) => (printed += text) }));
      return { server: result.server, seen: result.seen, printed };
    }
    const planned = { format: 2, repeatable: { seed: 'aa', now: 5_000 } } as const;
    const first = await look(planned);
    let later = first;
    for (let tries = 0; tries < 200 && later.server === first.server; tries++)
      later = await setTimeout(100).then(() => look(planned));
    const unplanned = [await look({ format: 2 }), await look({ format: 2 })];
    const old = await look({ format: 1 });
    await fresh.close();

    expect(first).toMatchObject({ seen: [true, true, expect.any(Number)], printed: 'INFO:own:hello\n' });
    expect(later.server).not.toBe(first.server);
    expect({ ...later, server: first.server }).toEqual(first);
    expect(unplanned[0]?.seen).not.toEqual(unplanned[1]?.seen);
    expect(old).toEqual({ server: first.server, seen: [false, false, expect.any(Number)], printed: '' });
  });

  test('has urllib send a chunked body, and follow a redirect as a new call', async () => {
    const { calls, result } = await callsOf(
      `
      got = urlopen(Request("https://a/b?c#d", iter([b"x", b"y"]), {"X-A": "é"}), timeout=1.5)
      return {"url": got.url, "body": got.read().decode(), "cookies": got.headers.get_all("set-cookie")}`,
      ({ method }) => ({
        status: method === 'POST' ? 303 : 200,
        headers: [
          ['location', '/e'],
          ['transfer-encoding', 'chunked'],
          ['set-cookie', 'a'],
          ['set-cookie', 'b'],
        ],
        body: btoa('done'),
      }),
    );
    expect(calls).toMatchObject([
      { method: 'POST', url: 'https://a/b?c', body: btoa('xy'), timeout_ms: 1500 },
      { method: 'GET', url: 'https://a/e' },
    ]);
    expect(calls[0]?.headers).toContainEqual(['X-A', 'é']);
    expect(calls[0]?.headers.flat()).not.toContain('Transfer-Encoding');
    expect(result).toEqual({ url: 'https://a/e', body: 'done', cookies: ['a', 'b'] });
  });

  test('reads any request back, however it is cut into pieces', async () => {
    const body = `
      import random
      from shimpz._clients.wire import RequestReader
      chance = random.Random(1)
      for _ in range(300):
          parts = [bytes(chance.choices(b"0a\\r\\n", k=chance.randint(1, 20))) for _ in range(chance.randrange(4))]
          content = b"".join(parts)
          chunks = b"".join(b"%x\\r\\n%b\\r\\n" % (len(part), part) for part in [*parts, b""])
          rest = b"PUT /p HTTP/1.1\\r\\n" + chance.choice([
              b"Content-Length: %d\\r\\n\\r\\n%b" % (len(content), content), b"Transfer-Encoding: chunked\\r\\n\\r\\n" + chunks])
          reader, got = RequestReader("https", "a", 443), None
          while rest:
              assert got is None
              cut = chance.randint(1, 30)
              got, rest = reader.feed(rest[:cut]), rest[cut:]
          assert (got.method, got.url, got.body) == ("PUT", "https://a/p", content)
      return {}`;
    expect(resultOf(await attempt(body))).toEqual({});
  });

  test.each([
    ['get("b")', 'refused: It is not allowed.'],
    ['get("b", iter(lambda: bytes(2**20), None))', 'body must be at most 16777216 bytes'],
    [
      'c = http.client.HTTPSConnection("proxy")\nc.set_tunnel("a")\nc.request("GET", "/")',
      'cannot choose a proxy',
    ],
    [
      'urlopen(Request("https://a/b", b"whole", {"Content-Length": "2"}))',
      'the body is longer than its Content-Length',
    ],
    ['import socket\nsocket.socket()', 'an Action cannot open a socket'],
    ['import subprocess\nsubprocess.run(["true"])', 'an Action cannot start a child process'],
    ['os.system("true")', 'an Action cannot start a child process'],
  ])('explains why %j fails', async (code, message) => {
    const onFetch = async () => ({ error: 'refused' as const, reason: 'It is not allowed.' });
    expect(await attempt(code, { onFetch })).toMatchObject(
      failure('action_failed', expect.stringContaining(message)),
    );
  });

  test.each([
    ['a thread pool', 'list(ThreadPoolExecutor(16).map(get, range(16)))', 16],
    ['asyncio.to_thread', 'await asyncio.gather(*(asyncio.to_thread(get, n) for n in range(16)))', 8],
    [
      "a thread's own event loop",
      'async def both(): await asyncio.gather(ctx.fetch("GET", "a"), ctx.fetch("GET", "b"))\nawait asyncio.to_thread(asyncio.run, both())',
      2,
    ],
  ])('begins the calls of %s together', async (_name, code, together) => {
    let begun = 0;
    await attempt(code, { onNotice: () => void begun++, onWait: () => Promise.reject(new Error('Enough.')) });
    expect(begun).toBe(together);
  });

  test('has threads make the same calls in the same order in every attempt', async () => {
    const body = `
      def work(n):
          sum(range((9 - n) * 50_000))
          return get(n, uuid.uuid4().bytes)
      with ThreadPoolExecutor(4) as pool:
          futures = {pool.submit(work, n): n for n in range(9)}
      for done in as_completed(futures): get(futures[done])
      return {}`;
    const [first, again] = [await callsOf(body), await callsOf(body)];
    expect(first.calls.slice(0, 9).map(({ url }) => url.at(-1))).toEqual([...'012345678']);
    expect(again).toEqual(first);
  });

  test("times threads by Team's clock, and goes on beside one that never blocks", async () => {
    const body = `
      items, stop = queue.Queue(), []
      timer = threading.Timer(0.03, items.put, ["late"])
      timer.start()
      timer.join(0.01)
      seen = [timer.is_alive(), threading.Event().wait(0.01), items.get(timeout=5), time.monotonic()]
      def spin():
          while not stop: pass
      threading.Thread(target=spin).start()
      time.sleep(0.01)
      stop.append(1)
      return {"seen": seen}`;
    expect(resultOf(await attempt(body))).toEqual({ seen: [true, false, 'late', 0.03] });
  });

  test('lets no timeout run out early while a thread is busy past its turn', async () => {
    const body = `
      import select
      def work():
          select.select([], [], [], 1.5)
          return get("b")
      return {"got": ThreadPoolExecutor().submit(work).result(timeout=10)}`;
    expect(resultOf(await attempt(body))).toEqual({ got: 'https://a/b' });
  });

  test('gives libraries a machine that they can ask about', async () => {
    const body = `
      import mimetypes, pathlib, platform, ssl
      ssl.create_default_context(), platform.platform(), platform.processor(), pathlib.Path.home()
      return {"type": mimetypes.guess_type("a.png")[0], "name": platform.node(), "exist": [os.path.exists(each) for each in (__file__, "/etc/passwd")]}`;
    expect(resultOf(await attempt(body))).toEqual({
      type: 'image/png',
      name: 'sandbox',
      exist: [true, false],
    });
  });

  test("shows the creator's log lines and frames, and only a library's warnings", async () => {
    const library = `import logging
def fail():
    logging.getLogger("library").info("chatter")
    logging.getLogger("library").warning("careful")
    try: {}["key"]
    except KeyError as error: raise ValueError("bad") from error`;
    const body = `
      import library
      ctx.register_secret("hunter2")
      print("printed", "hunter2")
      logging.getLogger(__name__).info("logged")
      async def task(): library.fail()
      async with asyncio.TaskGroup() as group: group.create_task(task())`;
    let [printed, traceback] = ['', ''];
    await attempt(body, {
      files: { '.libraries/library.py': library },
      onPrint: (text) => (printed += text),
      onTraceback: (text) => (traceback = text),
    });
    expect(printed).toBe('printed [redacted]\nINFO:actions.try_it:logged\nWARNING:library:careful\n');
    expect(traceback.match(/File .*/g)).toEqual([
      'File "actions/try_it.py", line 14, in run',
      'File "actions/try_it.py", line 13, in task',
    ]);
  });
});
