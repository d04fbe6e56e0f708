import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { type Action, action, domain, type FetchError, type File, type InputRequest, text } from './index.js';
import { runAction, type Script, ScriptError, Upload } from './testing.js';

const url = 'https://api.example.com/items';
const GET = { method: 'GET', url } as const;
const COPY = { title: text('Go on?'), description: text('It matters.') };
const FIELD = { ...COPY, label: text('Which') };
const options = [
  { value: 'a', label: text('First') },
  { value: 'b', label: text('Second') },
];

const read = action({ description: 'Read.' }, (_: object, ctx) =>
  ctx.fetch('GET', url).then(
    (response) => ({ status: response.status, type: response.header('Content-Type'), body: response.text() }),
    (error: FetchError) => ({ error: error.code }),
  ),
);

const write = action(
  { description: 'Write.', humanRequests: ['approval', 'input:text'] },
  async ({ name }: { name: string }, ctx) => {
    const note = await ctx.requestInput({ kind: 'text', ...FIELD });
    await ctx.requestApproval({ ...COPY, title: text('Add {name}?', { name: domain(name) }) });
    await ctx.fetch('POST', url, { headers: { 'X-Key': ctx.operationId }, body: JSON.stringify(note) });
    return { id: ctx.operationId };
  },
);

const keyed = action(
  { description: 'Use a key.', storedInputs: ['key'], humanRequests: ['input:password'] },
  async (_: object, ctx) => {
    await ctx.requestStoredInputs({ kind: 'password', storedInput: 'key', ...FIELD });
    if ((await ctx.fetch('GET', url)).status === 401) ctx.rejectStoredInput('key');
    return {};
  },
);

const asking = (request: InputRequest) =>
  action({ description: 'Ask.', humanRequests: [`input:${request.kind}`] }, async (_: object, ctx) => ({
    answer: await ctx.requestInput(request),
  }));

describe('the test kit', () => {
  it.each([
    [{ json: [] }, { status: 200, type: 'application/json', body: '[]' }],
    [
      { status: 404, body: 'né' },
      { status: 404, body: 'né' },
    ],
    [{ error: 'unavailable' as const }, { error: 'unavailable' }],
  ])('gives the scripted reply %j', async (reply, result) => {
    expect((await runAction(read, {}, { replies: [{ ...GET, ...reply }] })).result).toEqual(result);
  });

  it('replays answers, and reports each request and call once', async () => {
    const script: Script = { answers: ['hi', true], replies: [{ method: 'POST', url }] };
    const { status, result, requests, calls } = await runAction(write, { name: 'example.com' }, script);
    expect(status).toBe('succeeded');
    expect(requests).toEqual([
      { kind: 'input:text', title: 'Go on?', description: 'It matters.', label: 'Which' },
      { kind: 'approval', title: 'Add example.com?', description: 'It matters.' },
    ]);
    expect(calls).toMatchObject([{ method: 'POST', url, headers: { 'x-key': result!.id } }]);
    expect(calls[0]!.json()).toBe('hi');
  });

  it('ends the operation at a denial, before any call', async () => {
    const outcome = await runAction(write, { name: 'example.com' }, { answers: ['hi', false] });
    expect(outcome).toMatchObject({ status: 'denied', result: undefined, calls: [] });
  });

  const rushing = action({ description: 'Rush.', humanRequests: ['approval'] }, read.handler);

  it.each<[string, Action<object>, Script]>([
    [`Unexpected call: GET ${url}`, read, {}],
    [`The next reply is for: PUT ${url}`, read, { replies: [{ method: 'PUT', url }] }],
    [`never called GET ${url}`, read, { replies: [GET, GET] }],
    ['never asked for the answer true', read, { replies: [GET], answers: [true] }],
    ['obtained approval', rushing, { replies: [GET] }],
    ['Unexpected request: input:password "Go on?"', keyed, {}],
    ['takes true or false', keyed, { answers: ['a secret'] }],
  ])(
    'says where script and Action disagree, whatever the Action catches: %s',
    async (message, run, script) => {
      const outcome = runAction(run, {}, script);
      await expect(outcome).rejects.toThrow(ScriptError);
      await expect(outcome).rejects.toThrow(message);
    },
  );

  it('reports the options of a request', async () => {
    const run = asking({ kind: 'choices', options, ...FIELD });
    const { requests } = await runAction(run, {}, { answers: [['b']] });
    expect(requests).toMatchObject([{ options: { a: 'First', b: 'Second' } }]);
  });

  it('fails an Action that asks something else on replay', async () => {
    let runs = 0;
    const run = action({ description: 'Drift.', humanRequests: ['approval'] }, (_: object, ctx) =>
      ctx.requestApproval({ ...COPY, title: text('{name}?', { name: domain(`n${runs++}.example.com`) }) }),
    );
    await expect(runAction(run, {}, { answers: [true] })).rejects.toThrow('not the one that was answered');
  });

  it('asks only for a Stored Input that is not held, and reports a rejected one', async () => {
    const asked = await runAction(keyed, {}, { replies: [GET], answers: [true] });
    expect(asked).toMatchObject({ status: 'succeeded', requests: [{ storedInput: 'key' }] });
    const held = await runAction(keyed, {}, { replies: [{ ...GET, status: 401 }], storedInputs: ['key'] });
    expect(held).toMatchObject({ status: 'stored_input_rejected', requests: [] });
  });

  it('gives each attempt its own input, and a file only after the authorization', async () => {
    const seen: unknown[] = [];
    const run = action(
      { description: 'Read a file.', humanRequests: ['approval'] },
      async ({ document, items }: { document: File; items: number[] }, ctx) => {
        seen.push([document.delivered, items.pop()]);
        await ctx.requestApproval(COPY);
        return { name: document.name, size: document.size, text: new TextDecoder().decode(document.read()) };
      },
    );
    const input = { document: new Upload('a.txt', 'né'), items: [1, 2] };
    expect((await runAction(run, input, { answers: [true] })).result).toEqual({
      name: 'a.txt',
      size: 3,
      text: 'né',
    });
    expect(seen).toEqual([
      [false, 2],
      [true, 2],
    ]);
  });

  it("throws the Action's own error", async () => {
    const error = new RangeError('No.');
    const run = action({ description: 'Fail.' }, () => Promise.reject(error));
    await expect(runAction(run, {})).rejects.toBe(error);
  });
});

type Answers = NonNullable<Script['answers']>;

interface Cases {
  /** With Python's names, as its kit is tested against the same file. */
  request: { kind: string; options?: string[]; [member: string]: unknown };
  takes: Answers;
  /** By the reason that is given. */
  refuses: Record<string, Answers>;
}

const CASES: Cases[] = JSON.parse(readFileSync(new URL('../test/answers.json', import.meta.url), 'utf8'));

it.each(CASES)('judges answers to $request as the server does', async ({ request, takes, refuses }) => {
  const run = asking({
    ...FIELD,
    kind: request.kind,
    required: request.required,
    minLength: request.min_length,
    maxLength: request.max_length,
    minSelections: request.min_selections,
    maxSelections: request.max_selections,
    options: request.options?.map((value) => ({ value, label: text('One') })),
  } as InputRequest);
  for (const answer of takes)
    expect((await runAction(run, {}, { answers: [answer] })).result).toEqual({ answer });
  for (const [reason, answers] of Object.entries(refuses)) {
    for (const answer of answers) {
      const outcome = runAction(run, {}, { answers: [answer] });
      await expect(outcome).rejects.toThrow(ScriptError);
      await expect(outcome).rejects.toThrow(reason);
    }
  }
});
