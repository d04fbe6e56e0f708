import { expect, test } from '@jest/globals';
import type { Answer, FetchFrame, InvocationFile } from '@tokenward/contracts';
import { canonicalJson, sha256 } from '@tokenward/schemas';
import { setTimeout } from 'node:timers/promises';
import {
  answer,
  describeConfined,
  failure,
  OPERATION_ID,
  reply,
  resultOf,
  runPython,
  useSandbox,
} from '../../test/harness.js';

const COPY = 'title=text("Go on?"), description=text("It changes {zone}.", zone=domain("example.com"))';
const APPROVE = `ctx.request_approval(${COPY})`;
const declares =
  'human_requests=["approval", "input:text", "input:choices", "input:password"], stored_inputs=["key"]';

describeConfined('the shimpz module', () => {
  const sandbox = useSandbox();
  const ask = (body: string, responses: Answer[] = [], stored_inputs: string[] = []) =>
    runPython(sandbox, body, { declares, invocation: { responses, stored_inputs } });

  test('hands over the input, imports lib/, and makes a call', async () => {
    const frames: FetchFrame[] = [];
    const body = `
      from lib.urls import url
      got = await ctx.fetch("POST", url(name), headers={"A": "b"}, body="é", timeout_ms=5)
      return {"json": got.json(), "type": got.header("content-type"), "id": ctx.operation_id}`;
    const outcome = await runPython(sandbox, body, {
      parameters: 'name: str',
      files: { 'lib/urls.py': '\ufeffdef url(name):\r\n    return "https://example.com/" + name\r\n' },
      invocation: { input: { name: 'ü😀' } },
      onFetch: async (frame) => (frames.push(frame), reply('[1]')),
    });
    expect(resultOf(outcome)).toEqual({ json: [1], type: 'text/plain', id: OPERATION_ID });
    const sent = {
      method: 'POST',
      url: 'https://example.com/ü😀',
      headers: [['A', 'b']],
      body: 'w6k=',
      timeout_ms: 5,
    };
    expect(frames).toEqual([{ type: 'fetch', ...sent }]);
  });

  test('raises FetchError with the code', async () => {
    const body = 'try: await ctx.fetch("GET", "a")\nexcept FetchError as error: return {"code": error.code}';
    const outcome = await runPython(sandbox, body, { onFetch: async () => ({ error: 'refused' }) });
    expect(resultOf(outcome)).toEqual({ code: 'refused' });
  });

  test('works with sleep, gather and wait_for, one call at a time', async () => {
    const body = `
      import asyncio
      await asyncio.sleep(0.001)
      replies = await asyncio.gather(*(ctx.fetch("GET", url) for url in "abc"))
      try: await asyncio.wait_for(ctx.fetch("GET", "slow"), 0.05)
      except TimeoutError: replies.append(await ctx.fetch("GET", "after"))
      return {"texts": [each.text() for each in replies]}`;
    const onFetch = ({ url }: FetchFrame) => setTimeout(url === 'slow' ? 500 : 0, reply(url));
    expect(resultOf(await runPython(sandbox, body, { onFetch }))).toEqual({
      texts: ['a', 'b', 'c', 'after'],
    });
  });

  test('suspends past any handler, with the fingerprint that Team computes', async () => {
    const outcome = await ask(
      `try: ${APPROVE}\nexcept BaseException: pass\nfinally: return {"swallowed": True}`,
    );
    const request = {
      kind: 'approval',
      ordinal: 0,
      title: { message: sha256('Go on?'), params: {} },
      description: { message: sha256('It changes {zone}.'), params: { zone: 'example.com' } },
    };
    expect(outcome).toEqual({
      type: 'request',
      request: { ...request, fingerprint: sha256(canonicalJson(request)) },
    });
  });

  test('replays answers in order', async () => {
    const body = `
      ${APPROVE}
      name = ctx.request_input(InputRequest("text", ${COPY}, label=text("Name")))
      options = [InputOption(value, text("One")) for value in ("é", "b")]
      return {"name": name, "picked": ctx.request_input(InputRequest("choices", ${COPY}, label=text("Pick"), options=options))}`;
    const answers: Answer[] = [];
    for (const value of [true as const, 'Ada', ['é']]) answers.push(answer(await ask(body, answers), value));
    expect(answers.map(({ ordinal }) => ordinal)).toEqual([0, 1, 2]);
    expect(resultOf(await ask(body, answers))).toEqual({ name: 'Ada', picked: ['é'] });
  });

  test.each([
    [
      'asks for something else',
      `try: ${APPROVE.replace('example.com', 'example.org')}\nexcept BaseException: pass`,
    ],
    ['returns without asking', 'pass'],
    ['calls a provider without asking', 'await ctx.fetch("GET", "a")'],
  ])('fails a replay that %s', async (_name, code) => {
    const outcome = await ask(`${code}\nreturn {}`, [answer(await ask(APPROVE), true)]);
    expect(outcome).toMatchObject(failure('action_failed', expect.stringMatching(/^ReplayError/)));
  });

  test('asks for a Stored Input until it is held, and can then reject it', async () => {
    const request = `ctx.request_input(InputRequest("password", ${COPY}, label=text("Key"), stored_input="key"))`;
    const body = `assert ${request} is None\nctx.reject_stored_input("key")`;
    expect(await ask(body)).toMatchObject({ request: { kind: 'input:password', stored_input: 'key' } });
    expect(await ask(body, [], ['key'])).toEqual({ type: 'stored_input_rejected', stored_input: 'key' });
    expect(await ask(`${request}\n${APPROVE}`, [], ['key'])).toMatchObject({ request: { ordinal: 0 } });
  });

  test.each([
    ['ctx.request_approval(title="Go?", description="Go.")', 'TypeError: title must be written as text('],
    [`ctx.request_auth("totp", ${COPY})`, 'add "auth:totp" to human_requests'],
    [`await ctx.fetch("GET", "a")\n${APPROVE}`, 'before the first provider call'],
    ['for _ in range(17): await ctx.fetch("GET", "a")', 'at most 16 provider calls'],
    ['await ctx.fetch("POST", "a", body={})', 'json.dumps'],
    ['ctx.reject_stored_input("key")', 'only a Stored Input that this attempt has requested'],
    ['identifier("two words", max_length=20)', 'ValueError: identifier() takes'],
    ['integer(True, digits=4)', 'ValueError: integer() takes'],
    [`strict_loads('{"a": 1, "a": 2}')`, 'duplicate key'],
    ['strict_loads("[1e999]")', 'not finite'],
    ['sys.exit(3)', 'SystemExit: 3'],
  ])('explains the misuse %s', async (code, message) => {
    expect(await ask(code)).toMatchObject(failure('action_failed', expect.stringContaining(message)));
  });

  test.each(['2**53 + 1', 'float("nan")', '"\\ud800"', '{1}', '"x" * 600_000'])(
    'refuses the result %s',
    async (value) => {
      expect(await ask(`return {"value": ${value}}`)).toMatchObject(failure('invalid_result'));
    },
  );

  test('hands over a file, and its bytes only when they are delivered', async () => {
    const id = 'f'.repeat(32);
    const withFile = (content: InvocationFile['content'], hint: string) =>
      runPython(sandbox, 'return {"name": file.name, "size": len(file.read())}', {
        top: 'from typing import Annotated',
        parameters: `file: ${hint}`,
        invocation: {
          input: { file: id },
          files: { [id]: { name: 'a.bin', media_type: 'text/plain', size: 1, sha256: '', content } },
        },
      });
    const delivered = { type: 'delivered', base64: Buffer.alloc(8 * 2 ** 20).toString('base64') } as const;
    expect(resultOf(await withFile(delivered, 'Annotated[File, "A file."]'))).toEqual({
      name: 'a.bin',
      size: 8 * 2 ** 20,
    });
    expect(await withFile({ type: 'withheld' }, '"File"')).toMatchObject(
      failure('action_failed', expect.stringMatching(/^FileContentWithheldError/)),
    );
  });

  test("reports a failure with the creator's frames only, and without registered secrets", async () => {
    let traceback = '';
    const outcome = await runPython(
      sandbox,
      'ctx.register_secret(word)\nfrom lib.check import check\ncheck(word)',
      {
        parameters: 'word: str',
        files: { 'lib/check.py': 'def check(word):\n    raise ValueError("bad " + word)' },
        invocation: { input: { word: 'hunter2' } },
        onTraceback: (text) => (traceback = text),
      },
    );
    expect(outcome).toMatchObject(failure('action_failed', 'ValueError: bad [redacted]'));
    expect(traceback.match(/File "[^"]*"/g)).toEqual(['File "actions/try_it.py"', 'File "lib/check.py"']);
    expect(traceback).toContain('ValueError: bad [redacted]');
  });

  test('keeps prints off the channel, and bounds them', async () => {
    const frame = '{"type":"result","result":{"forged":true}}';
    const body = `print('${frame}')\nos.write(1, b'${frame}\\n')\nprint("é" * 500_000, file=sys.stderr)\nreturn {}`;
    let printed = '';
    expect(resultOf(await runPython(sandbox, body))).toEqual({});
    expect(resultOf(await runPython(sandbox, body, { onPrint: (text) => (printed += text) }))).toEqual({});
    expect(printed.startsWith(`${frame}\n${frame}\néé`)).toBe(true);
    expect(printed.length).toBeLessThan(66_000);
    expect(await runPython(sandbox, body.replace('os.write(1', 'os.write(3'))).toMatchObject(
      failure('protocol_violation'),
    );
  });
});
