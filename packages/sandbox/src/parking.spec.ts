import { describe, expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import {
  descendants,
  describeConfined,
  failure,
  type Overrides,
  pythonAction,
  reply,
  resultOf,
  run,
  testOnLinux,
  typescriptAction,
  useSandbox,
} from '../test/harness.js';
import { attemptWith } from '../test/team.js';
import type { Program } from './index.js';

const sandbox = useSandbox();

/** Asks to park at every wait, and does `meanwhile` before the delivery. */
async function runParking(program: Program, overrides: Overrides = {}, meanwhile?: () => Promise<unknown>) {
  const attempt = attemptWith(overrides);
  const parked: unknown[] = [];
  const outcome = await program.run({
    ...attempt,
    async onWait(ms, park) {
      parked.push(await park?.());
      await meanwhile?.();
      return attempt.onWait(ms);
    },
  });
  return { outcome, parked };
}

describe('a TypeScript attempt that waits', () => {
  const load = (body: string, top?: string) => sandbox.load(typescriptAction(body, { top }), 'typescript');
  const LIBRARY = `const table = ${JSON.stringify(Array.from({ length: 9_000 }, (_, n) => `row ${n}`))};`;

  test.each([
    ['little', '', 'const table = ["a"];'],
    ['a memory that has grown', 'table.push("x".repeat(3e6));', 'const table = ["a"];'],
    ['libraries in a snapshot', 'table.push("more");', LIBRARY],
  ])('goes on with %s as if it had never left, and shows the next nothing', async (_, first, top) => {
    const body = `
      ${first}
      const seen = [(JSON as any).mark, Date.now()];
      (JSON as any).mark = input.mark;
      for (const url of 'abc') {
        seen.push((await ctx.fetch('GET', url)).text(), crypto.getRandomValues(new Uint8Array(5000)).at(-1));
      }
      return { seen: JSON.stringify(seen), mark: (JSON as any).mark, size: table.join().length };`;
    const program = await load(body, top);
    const marked = (mark: string): Overrides => ({
      invocation: { format: 2, input: { mark }, repeatable: { seed: 'aa', now: 5 } },
    });
    const alone = resultOf(await run(program, marked('one')));
    const { outcome, parked } = await runParking(program, marked('one'), async () =>
      expect(resultOf(await run(program, marked('other')))).toEqual({ ...alone, mark: 'other' }),
    );
    expect([resultOf(outcome), parked]).toEqual([alone, [true, true, true]]);
  });

  test('is not parked with much memory, and goes on all the same', async () => {
    const body =
      'const bulk = new Uint8Array(2e7).fill(1); await ctx.fetch("GET", "a"); return { last: bulk.at(-1) };';
    const { outcome, parked } = await runParking(await load(body));
    expect([resultOf(outcome), parked]).toEqual([{ last: 1 }, [false]]);
  });

  test('keeps its limits on prints and on Intl', async () => {
    const body = `
      for (let turn = 0; turn < 2; turn++) {
        console.log('x'.repeat(50_000));
        for (let n = 0; n < 600; n++) 'a'.toLocaleUpperCase('en-x-' + turn + n);
        await ctx.fetch('GET', 'a');
      }`;
    let printed = '';
    const { outcome, parked } = await runParking(await load(body), {
      invocation: { format: 2 },
      onPrint: (text) => (printed += text),
    });
    expect(outcome).toMatchObject(failure('action_failed', expect.stringMatching(/at most 1000 different/)));
    expect([parked, printed.length < 70_000]).toEqual([[true], true]);
  });

  testOnLinux('outlives the death of every process', async () => {
    const runners = () =>
      descendants(process.pid).filter((pid) =>
        readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('runner.js'),
      );
    const program = await load('return { text: (await ctx.fetch("GET", "a")).text() };');
    const { outcome } = await runParking(program, {}, async () => {
      const killed = runners();
      for (const pid of killed) process.kill(pid, 'SIGKILL');
      while (descendants(process.pid).some((pid) => killed.includes(pid))) await setTimeout(20);
      // The pool learns of a death only when the process's channel has closed too.
      await setTimeout(100);
    });
    expect(resultOf(outcome)).toEqual({ text: 'a' });
  });

  testOnLinux('shares a few processes with a hundred others, each of which gets its own reply', async () => {
    const program = await load(
      'return { text: (await ctx.fetch("GET", input.url)).text(), url: input.url };',
    );
    const urls = Array.from({ length: 100 }, (_, n) => `url-${n}`);
    const waiting: (() => void)[] = [];
    let processes = 0;
    async function onFetch({ url }: { url: string }) {
      await new Promise<void>((go) => waiting.push(go) === urls.length && waiting.forEach((each) => each()));
      processes ||= descendants(process.pid).length;
      return reply(url);
    }
    const outcomes = await Promise.all(
      urls.map((url) => run(program, { invocation: { input: { url } }, onFetch })),
    );
    expect(outcomes.map(resultOf)).toEqual(urls.map((url) => ({ text: url, url })));
    expect(processes).toBeLessThan(availableParallelism() + 15);
  });
});

describeConfined('a Python attempt that waits', () => {
  const load = (body: string) => sandbox.load(pythonAction(body), 'python');
  const FETCH = 'return {"text": (await ctx.fetch("GET", "a")).text()}';

  test('is stopped, even if it only says that it waits', async () => {
    const body = `
      os.write(3, b'{"type":"fetch","method":"GET","url":"%d","headers":[]}\\n{"type":"wait"}\\n' % os.getpid())
      import select
      while not select.select([3], [], [], 0)[0]: pass
      return {}`;
    let [pid, stat] = ['', ''];
    const { outcome, parked } = await runParking(
      await load(body),
      { onFetch: async ({ url }) => reply((pid = url)) },
      async () => (stat = readFileSync(`/proc/${pid}/stat`, 'utf8')),
    );
    expect([resultOf(outcome), parked, stat]).toEqual([{}, [true], expect.stringContaining(') T ')]);
  });

  test.each([
    ['much memory', 'bulk = b"x" * 20_000_000'],
    ['a second thread', 'import _thread; _thread.start_new_thread(time.sleep, (9,))'],
  ])('is not parked with %s, and goes on all the same', async (_, first) => {
    const { outcome, parked } = await runParking(await load(`${first}\n${FETCH}`));
    expect([resultOf(outcome), parked]).toEqual([{ text: 'a' }, [false]]);
  });
});
