import { describe, expect, test } from '@jest/globals';
import type { AttemptOutcome } from '@tokenward/contracts';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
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
  testOnLinux,
  typescriptAction,
  useSandbox,
} from '../test/harness.js';
import { Sandbox } from './index.js';

const FORGED = '{"type":"result","result":{"forged":true}}';

/** The same Action bodies in each language. */
const BODIES = {
  echo: {
    python: 'return {"n": (await ctx.fetch("GET", n)).text()}',
    typescript: 'return { n: (await ctx.fetch("GET", input.n)).text() };',
  },
  'an endless loop': { python: 'while True: pass', typescript: 'for (;;) try { for (;;); } catch {}' },
  'a sleep': {
    python: 'time.sleep(100)',
    typescript: 'await new Promise((done) => setTimeout(done, 100_000));',
  },
  'a long built-in': {
    python: 'print("begun", flush=True)\nsum(range(10**15))',
    typescript: 'console.log("begun"); "a".repeat(4e6).indexOf("a".repeat(2e6) + "b");',
  },
  'a memory hog': {
    python: 'hoard = [bytearray(2**23) for _ in range(33)]\nreturn {}',
    typescript: 'Array.from({ length: 33 }, () => new Uint8Array(2 ** 23)); return {};',
  },
  'much memory': {
    python: 'return {"n": len([bytearray(2**23) for _ in range(20)])}',
    typescript: 'return { n: Array.from({ length: 20 }, () => new Uint8Array(2 ** 23)).length };',
  },
  'endless recursion': { python: 'f = lambda: f()\nf()', typescript: 'const f = (): void => f(); f();' },
  'a huge result': {
    python: 'return {"s": "x" * 20_000_000}',
    typescript: 'return { s: "x".repeat(20e6) };',
  },
  marks: {
    python:
      'import random\nseen = hasattr(json, "mark")\njson.mark = 1\nreturn {"seen": seen, "random": random.random()}',
    typescript: 'const seen = "mark" in JSON; JSON.mark = 1; return { seen, random: Math.random() };',
  },
  prints: {
    python: `print('${FORGED}')\nfor _ in range(500): print("é" * 1000)\nreturn {}`,
    typescript: `console.log('${FORGED}'); for (let n = 0; n < 500; n++) console.error("é".repeat(1000)); return {};`,
  },
};

for (const [language, describeIt] of [
  ['python', describeConfined],
  ['typescript', describe],
] as const) {
  const files = (name: keyof typeof BODIES) =>
    (language === 'python' ? pythonAction : typescriptAction)(BODIES[name][language], {
      parameters: name === 'echo' ? 'n: str' : '',
    });

  describeIt(`the ${language} runtime`, () => {
    const sandbox = useSandbox();
    const load = (name: keyof typeof BODIES) => sandbox.load(files(name), language);
    const attempt = async (name: keyof typeof BODIES, overrides?: Overrides) =>
      run(await load(name), overrides);
    const invocation = { input: { n: 'n' } };

    test('gives each of many attempts at once its own channel', async () => {
      const program = await load('echo');
      const inputs = Array.from({ length: 40 }, (_, n) => ({ n: String(n) }));
      const outcomes = await Promise.all(inputs.map((input) => run(program, { invocation: { input } })));
      expect(outcomes.map(resultOf)).toEqual(inputs);
    });

    test.each([
      ['an endless loop', 'timed_out', 150],
      ['a sleep', 'timed_out', 150],
      ['a long built-in', 'timed_out', 150],
      ['a memory hog', 'out_of_memory', 20_000],
      ['endless recursion', 'action_failed', 20_000],
      ['a huge result', 'invalid_result', 20_000],
    ] as const)('fails alone on %s', async (name, code, ownTimeMs) => {
      const program = await load('echo');
      let outcome: AttemptOutcome | undefined;
      const onFetch = async () => ((outcome = await attempt(name, { ownTimeMs })), reply(''));
      const neighbour = await run(program, { invocation, onFetch });
      expect(outcome).toMatchObject(failure(code));
      expect([neighbour.type, (await run(program, { invocation })).type]).toEqual(['result', 'result']);
    });

    test('allows 160 MiB', async () => {
      expect(resultOf(await attempt('much memory', { ownTimeMs: 20_000 }))).toEqual({ n: 20 });
    });

    test('leaves nothing for the next attempt, and repeats no random number', async () => {
      const program = await load('marks');
      const results = [];
      for (let n = 0; n < 20; n++) results.push(resultOf(await run(program)));
      expect(results.filter(({ seen }) => seen)).toEqual([]);
      expect(new Set(results.map(({ random }) => random)).size).toBe(20);
    });

    test('keeps prints off the channel, and bounds them', async () => {
      let printed = '';
      expect(resultOf(await attempt('prints'))).toEqual({});
      expect(resultOf(await attempt('prints', { onPrint: (text) => (printed += text) }))).toEqual({});
      expect(printed.startsWith(`${FORGED}\n`)).toBe(true);
      expect(printed.slice(64 * 1024)).toBe('\n[The rest of the output was dropped.]\n');
    });

    test('refuses an unknown Action, and any run once disposed', async () => {
      const program = await load('marks');
      expect(await run(program, { action: 'other' })).toMatchObject(failure('action_failed'));
      await program.dispose();
      expect(await run(program)).toMatchObject(failure('attempt_lost'));
    });

    test('loses the attempt in flight when it closes, and stays closed', async () => {
      const closing = new Sandbox({ python });
      const program = await closing.load(files('echo'), language);
      const outcome = await run(program, {
        invocation,
        onFetch: () => closing.close().then(() => reply('')),
      });
      expect(outcome).toMatchObject(failure('attempt_lost'));
      expect(await closing.status(language)).toMatchObject({ available: false });
    });

    testOnLinux('leaves no process when Node is killed during a long built-in', async () => {
      const script = `
        import { Sandbox } from ${JSON.stringify(new URL('../dist/index.js', import.meta.url).href)};
        const [python, language, path, source] = process.argv.slice(1);
        const program = await new Sandbox({ python }).load(new Map([[path, Buffer.from(source)]]), language);
        const invocation = { format: 1, input: {}, stored_inputs: [], files: {}, operation_id: '' };
        await program.run({ action: 'try-it', invocation, deadline: Infinity, ownTimeMs: 60000, onPrint: console.log });`;
      const file = [...files('a long built-in')].flat().map(String);
      const node = spawn(process.execPath, ['--input-type=module', '-e', script, python, language, ...file]);
      await once(node.stdout, 'data');
      const processes = descendants(node.pid!);
      expect(processes.filter(isRunning).length).toBeGreaterThan(1);
      node.kill('SIGKILL');
      expect(await eventually(() => !processes.some(isRunning))).toBe(true);
    });
  });
}
