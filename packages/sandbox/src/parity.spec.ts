import { expect, test } from '@jest/globals';
import { type Answer, REQUEST_KINDS, type RequestKind } from '@tokenward/contracts';
import {
  answer,
  describeConfined,
  type Overrides,
  reply,
  runPython,
  runTypeScript,
  useSandbox,
} from '../test/harness.js';

const PY = {
  top: `
T = text("Go on, é 😀?")
D = text("{n} of {zone}: {name}, {id}", zone=domain("example.com"), n=integer(7, digits=2), name=dns_name("_a"), id=identifier("A:1", max_length=9))
O = [InputOption("é\\u2028\\"😀", T), InputOption("b", T, D), InputOption("c", T)]`,
  declares: `human_requests=${JSON.stringify(REQUEST_KINDS)}, stored_inputs=["key"]`,
};
const TS = {
  top: `
const T = text('Go on, é 😀?');
const D = text('{n} of {zone}: {name}, {id}', { zone: domain('example.com'), n: integer(7, { digits: 2 }), name: dnsName('_a'), id: identifier('A:1', { maxLength: 9 }) });
const O = [{ value: 'é\\u2028"😀', label: T }, { value: 'b', label: T, description: D }, { value: 'c', label: T }];
const copy = { title: T, description: D };`,
  declares: `humanRequests: ${JSON.stringify(REQUEST_KINDS)}, storedInputs: ['key']`,
};

type Case = [kind: RequestKind, python: string, typescript: string, value: Answer['value']];

const auth = (how: 'password' | 'totp' | 'passkey'): Case => [
  `auth:${how}`,
  `ctx.request_auth("${how}", title=T, description=D)`,
  `ctx.requestAuth('${how}', copy)`,
  true,
];
const input = (kind: string, python: string, typescript: string, value: Answer['value'] = 'b'): Case => [
  `input:${kind}` as RequestKind,
  `ctx.request_input(InputRequest("${kind}", T, D, T, ${python}))`,
  `ctx.requestInput({ kind: '${kind}', ...copy, label: T, ${typescript} })`,
  value,
];

const CASES: Case[] = [
  ['approval', 'ctx.request_approval(title=T, description=D)', 'ctx.requestApproval(copy)', true],
  auth('password'),
  auth('totp'),
  auth('passkey'),
  input('text', '', ''),
  input(
    'text',
    'placeholder=D, required=False, min_length=1, max_length=9',
    'placeholder: D, required: false, minLength: 1, maxLength: 9',
  ),
  input('textarea', '', ''),
  input('phone', '', ''),
  input('password', 'stored_input="key"', "storedInput: 'key'"),
  input('select', 'options=O', 'options: O'),
  input('choice', 'options=O, required=False', 'options: O, required: false', ''),
  input('choices', 'options=O', 'options: O', ['b']),
  input(
    'choices',
    'options=O, required=False, max_selections=2',
    'options: O, required: false, maxSelections: 2',
    [],
  ),
];

test('the cases cover every kind of request', () => {
  expect(new Set(CASES.map(([kind]) => kind))).toEqual(new Set(REQUEST_KINDS));
});

describeConfined('the two SDKs', () => {
  const sandbox = useSandbox();

  async function same(python: string, typescript: string, overrides: Overrides = {}) {
    const outcome = await runPython(sandbox, python, { ...PY, ...overrides });
    expect(JSON.stringify(await runTypeScript(sandbox, typescript, { ...TS, ...overrides }))).toBe(
      JSON.stringify(outcome),
    );
    return outcome;
  }

  test.each(CASES)(
    'ask for %s in the same bytes, and replay its answer alike (%#)',
    async (kind, py, ts, value) => {
      const bodies = [`return {"got": ${py}}`, `return { got: (await ${ts}) ?? null };`] as const;
      const asked = await same(...bodies);
      expect(asked).toMatchObject({ type: 'request', request: { kind } });
      const stored = kind === 'input:password';
      const invocation = stored ? { stored_inputs: ['key'] } : { responses: [answer(asked, value)] };
      const got = stored || value === true ? null : value;
      expect(await same(...bodies, { invocation })).toEqual({ type: 'result', result: { got } });
    },
  );

  test.each([
    ['ctx.request_auth("totp", title=T, description=D)', "await ctx.requestAuth('totp', copy)"],
    ['return {}', 'return {}'],
    ['await ctx.fetch("GET", "a")', "await ctx.fetch('GET', 'a')"],
  ])('fail alike a replay that does %s', async (python, typescript) => {
    const asked = await runPython(sandbox, 'ctx.request_approval(title=T, description=D)', PY);
    const outcome = await same(python, typescript, { invocation: { responses: [answer(asked, true)] } });
    expect(outcome).toMatchObject({ error: { message: expect.stringMatching(/^ReplayError/) } });
  });

  test('write a provider call in the same bytes', async () => {
    const outcome = await same(
      'return {"frame": (await ctx.fetch("PUT", "https://a/é", headers={"A": "b"}, body="é😀", timeout_ms=5)).text()}',
      "return { frame: (await ctx.fetch('PUT', 'https://a/é', { headers: { A: 'b' }, body: 'é😀', timeoutMs: 5 })).text() };",
      { onFetch: async (frame) => reply(JSON.stringify(frame)) },
    );
    expect(outcome).toMatchObject({ result: { frame: expect.stringContaining('"body":"w6nwn5iA"') } });
  });
});
