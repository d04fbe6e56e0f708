import { expect, jest, test } from '@jest/globals';
import { Sandbox } from '@tokenward/sandbox';
import { canonicalJson } from '@tokenward/schemas';
import {
  build,
  contractOf,
  describeConfined,
  diagnosticsOf,
  expectMarked,
  INTEGRATION,
  MANIFEST,
  object,
  sandbox,
} from '../test/harness.js';

const HEAD = `from typing import *
from shimpz import *
class Done(TypedDict):
    done: bool
`;

function action({ before = '', declare = '', parameters = '', result = 'Done', body = 'pass' } = {}): string {
  return `${HEAD}${before}
@action(description="Do it.", ${declare})
async def run(${parameters}) -> ${result}:
    ${body}
`;
}

describeConfined('the contract of a Python Assistant', () => {
  test('holds each Action in id order, with every list present', async () => {
    const { actions } = await contractOf({
      'shimpz.toml': MANIFEST + INTEGRATION,
      'actions/save_note.py': action({ declare: 'human_requests=["input:text", "approval"]' }),
      'actions/find_note.py': action({
        declare: 'integrations=["cloudflare"], effect="read_only"',
        parameters: 'word: str, limit: int, *, score: float, ctx: Context',
      }),
    });
    expect(actions).toEqual([
      {
        id: 'find-note',
        description: 'Do it.',
        integrations: ['cloudflare'],
        stored_inputs: [],
        input_files: [],
        human_requests: [],
        effect: 'read_only',
        input_schema: object({
          word: { type: 'string' },
          limit: { type: 'integer' },
          score: { type: 'number' },
        }),
        output_schema: object({ done: { type: 'boolean' } }),
      },
      expect.objectContaining({
        id: 'save-note',
        effect: 'mutating',
        human_requests: ['approval', 'input:text'],
      }),
    ]);
  });

  test.each(['', 'from __future__ import annotations\n'])(
    'follows aliases and bases into lib/ %j',
    async (future) => {
      const { actions } = await contractOf({
        'lib/limits.py': 'SLUG = r"^[a-z]+$"',
        'lib/shapes.py': `${future}from typing import *
from lib.limits import SLUG
Slug = Annotated[str, "A short name.", {"pattern": SLUG, "maxLength": 1_000}]
class Base(TypedDict, total=False):
    slug: Required[Slug]
    first: NotRequired[Literal["a", "b"]]
    second: NotRequired[Literal["b", "a"]]
    later: "list[Later]"
class Later(TypedDict):
    depth: Annotated[NotRequired[float], {"minimum": -1.5}]
`,
        'actions/a.py':
          future +
          action({
            before: `from lib import shapes
class Note(shapes.Base):
    tags: NotRequired[Annotated[list[str], {"maxItems": 3, "uniqueItems": True}]]
    size: int`,
            result: 'Note',
          }),
      });
      expect(actions[0]!.output_schema).toEqual(
        object(
          {
            slug: { type: 'string', description: 'A short name.', pattern: '^[a-z]+$', maxLength: 1000 },
            first: { type: 'string', enum: ['a', 'b'] },
            second: { type: 'string', enum: ['b', 'a'] },
            later: { type: 'array', items: object({ depth: { type: 'number', minimum: -1.5 } }, []) },
            tags: { type: 'array', items: { type: 'string' }, maxItems: 3, uniqueItems: true },
            size: { type: 'integer' },
          },
          ['slug', 'size'],
        ),
      );
    },
  );

  test('carries a file, a verifier and idempotency', async () => {
    const { actions } = await contractOf({
      'actions/check.py': action({
        before: 'class Seen(TypedDict):\n    outcome: VerificationOutcome\n    result: NotRequired[Done]',
        declare: 'effect="read_only"',
        parameters: 'name: str',
        result: 'Seen',
      }),
      'actions/save.py': action({
        declare: `effect=Mutating(Verifier("check", {"name": from_input("/name")}, "/outcome", "/result"),
          Idempotency("api.cloudflare.com", "header", "Idempotency-Key", "account", 3600, True))`,
        parameters: 'name: str',
      }),
      'actions/upload.py': action({ declare: 'human_requests=["approval"]', parameters: 'scan: File' }),
    });
    expect(actions[1]).toMatchObject({
      verifier: {
        action: 'check',
        input: { name: { source: 'input', pointer: '/name' } },
        outcome: '/outcome',
      },
      idempotency: { key: { location: 'header', name: 'Idempotency-Key' }, retention_seconds: 3600 },
    });
    expect(actions[2]).toMatchObject({
      input_files: ['scan'],
      input_schema: object({
        scan: { type: 'string', minLength: 32, maxLength: 32, pattern: '^[0-9a-f]{32}$' },
      }),
    });
  });

  test('bounds each template by the argument it sits in, under any name for text()', async () => {
    const { messages } = await contractOf({
      'lib/sdk.py': 'from shimpz import text as say',
      'lib/ask.py': `import shimpz as s
from .sdk import say
SPARE = say("Spare.", max_length=160)
async def ask(ctx, zone, n):
    await ctx.request_approval(
        title=say("Yes?") if n else s.text("No?"),
        description=say("Delete {n} " "in {zone}.", zone=s.domain(zone), n=s.integer(n, digits=3)))
    s.InputRequest("select", say("Pick"), say("Yes?"), say("Kind"), say("Hint"),
        options=[s.InputOption("a", say("A"), description=say("The first."))])
`,
      'actions/a.py': action({ body: 'return ctx.response.text("not a template")' }),
    });
    expect(Object.fromEntries(messages.map(({ msgid, max_length }) => [msgid, max_length]))).toEqual({
      'Keeps notes.': 80,
      'Keeps short notes for you.': 500,
      'Do it.': 120,
      'Spare.': 160,
      'Yes?': 80,
      'No?': 80,
      'Delete {n} in {zone}.': 500,
      Pick: 80,
      Kind: 80,
      Hint: 120,
      A: 80,
      'The first.': 160,
    });
    expect(messages.flatMap(({ params }) => params)).toEqual([
      { name: 'n', kind: 'integer', max_length: 3 },
      { name: 'zone', kind: 'domain', max_length: 253 },
    ]);
  });

  test('is the same with a BOM and CRLF', async () => {
    const source = action({ parameters: 'word: Annotated[str, "Größe"]' });
    const windows = { 'actions/a.py': `\uFEFF${source.replaceAll('\n', '\r\n')}` };
    expect(canonicalJson(await contractOf(windows))).toBe(
      canonicalJson(await contractOf({ 'actions/a.py': source })),
    );
  });

  test('takes 128 Actions', async () => {
    const sources = Object.fromEntries(Array.from({ length: 128 }, (_, n) => [`actions/a${n}.py`, action()]));
    expect((await contractOf(sources)).actions).toHaveLength(128);
  });

  test.each([
    [12, 'type Word = str', 'word: Word'],
    [13, 'from typing import ReadOnly\nclass Word(TypedDict):\n    a: ReadOnly[str]', 'word: Word'],
    [14, 'try: pass\nexcept KeyError, ValueError: pass', ''],
    [14, 'class Word(TypedDict):\n    a: Later\nclass Later(TypedDict):\n    b: int', 'word: Word'],
  ])('needs Python 3.%i for %j, and says so', async (needed, before, parameters) => {
    const found = await diagnosticsOf({ 'actions/a.py': action({ before, parameters }) });
    const status = await sandbox.status('python');
    const minor = Number(status.available && status.version.split('.')[1]);
    const refusal = {
      code: 'newer_runtime_needed',
      message: expect.stringContaining(`needs Python 3.${needed}`),
    };
    expect(found).toMatchObject(minor < needed ? [refusal] : []);
  });
});

describeConfined('the diagnostics of a Python Assistant', () => {
  test('name every fault in the shape of an Action', () =>
    expectMarked({
      'actions/a.py': 'async def run(): pass #! action_missing',
      'actions/b.py': `${HEAD}@action(description="B")\ndef go() -> Done: pass #! action_not_async #! action_not_named_run`,
      'actions/c.py': `${action()}@action(description="C")\nasync def more() -> Done: pass #! extra_action`,
      'actions/d.py': `${HEAD}@action() #! description_missing
async def run(
    a: str, /, #! parameter_positional_only
    ctx: Context, #! context_not_keyword_only
    b: int = 1, #! parameter_default
    *more, #! parameter_variadic
    c, #! type_missing
) -> str: pass #! result_not_object`,
      'actions/e.py': `${HEAD}@action(description="E" + "!") #! description_not_literal\nasync def run() -> Done: pass`,
    }));

  test('name each refused type once, where it is written', () =>
    expectMarked({
      'actions/a.py': action({ before: 'from lib.shapes import Odd', result: 'Odd' }),
      'actions/b.py': action({ before: 'from lib.shapes import Odd', parameters: 'odd: Odd' }),
      'lib/shapes.py': `${HEAD}
Count = Annotated[int, {"maxLength": 1}] #! invalid_annotation
class Base(TypedDict):
    a: str | None #! unsupported_type
class Odd(Base):
    b: list[tuple[int, int]] #! unsupported_type
    c: dict[str, int] #! unsupported_type
    d: Count
    e: Literal[1, 2] #! invalid_choice
    f: Literal["x", "x"] #! choice_repeated
    g: File #! misplaced_file
    h: "Unknown" #! unsupported_type
    i: "list[Odd]" #! recursive_type
    j: Annotated[str, "One.", "Two."] #! invalid_annotation
    k: Annotated[str, {"enum": "x"}] #! invalid_annotation`,
    }));

  test('refuse types that double at every level, or nest without end', async () => {
    const chain = (length: number, fields: (previous: string) => string) =>
      `T0 = Done\n${Array.from({ length }, (_, n) => `class T${n + 1}(TypedDict): ${fields(`T${n}`)}`).join('\n')}`;
    const found = await diagnosticsOf({
      'actions/a.py': action({ before: chain(30, (type) => `a: ${type}; b: ${type}`), result: 'T30' }),
      'actions/b.py': action({ before: chain(2000, (type) => `a: ${type}`), result: 'T2000' }),
    });
    expect(found.map(({ code }) => code)).toEqual(['type_too_large', 'type_too_deep']);
  });

  test('refuse text that cannot be read before the code runs', () =>
    expectMarked({
      'actions/a.py': action({
        body: `text(f"Hello {name}", max_length=80) #! template_not_literal
    text("Loose") #! template_unbounded
    text("Odd", max_length=size) #! template_unbounded
    text("In {zone}", max_length=80, zone=zone) #! invalid_template_param
    text("At {n}", max_length=80, n=integer(1)) #! invalid_template_param
    ctx.request_approval(title=text("Long", max_length=500)) #! template_bound_too_large`,
      }),
    }));

  test('blame a broken import on its own line, and nothing that follows from it', () =>
    expectMarked({
      'shimpz.toml': MANIFEST + INTEGRATION,
      'actions/a.py': action({ before: 'import lib.raises', declare: 'integrations=["cloudflare"]' }),
      'actions/b.py': action({ before: 'import lib.raises' }),
      'actions/c.py': action({ before: 'import lib.unreadable' }),
      'actions/d.py': action({ before: 'raise SystemExit(3) #! import_exited' }),
      'actions/e.py': action({ before: 'import requests #! third_party_import' }),
      'actions/f.py': action({ body: 'from yaml import load #! third_party_import' }),
      'actions/g.py': action({ body: 'import lib.absent #! module_not_found' }),
      'actions/h.py': action({
        declare: 'effect=Mutating(Verifier("a", {"id": from_operation_id()}, "/o", "/r"))',
      }),
      'lib/raises.py': 'import json\njson.loads("{") #! import_failed',
      'lib/unreadable.py': '\ndef broken(: #! syntax_error',
    }));

  test('blame a hang on the module that hangs', async () => {
    const describePython = sandbox.describePython.bind(sandbox);
    jest.spyOn(sandbox, 'describePython').mockImplementationOnce((files) => describePython(files, 1, 1500));
    await expectMarked({
      'actions/a.py': action({ before: 'import lib.slow' }),
      'lib/slow.py': 'while True: pass #! import_timed_out',
    });
  });

  test('come from the manifest, the layout, the source and admission in one run', async () => {
    const found = await diagnosticsOf({
      'shimpz.toml': MANIFEST.replace('"1.0.0"', '"one"'),
      'actions/Bad Name.py': action(),
      'actions/a.py': action({ parameters: '\n a: set[str],\n b: Annotated[str, {"pattern": "("}]' }),
    });
    expect(found.map(({ file, line }) => `${file}:${line}`)).toEqual([
      'actions/Bad Name.py:1',
      'actions/a.py:8',
      'actions/a.py:9',
      'shimpz.toml:4',
    ]);
  });

  test('put what admission refuses on the line that declares it', async () => {
    const found = await diagnosticsOf({
      'actions/a.py': action({
        declare: '\n integrations=["github"],\n human_requests=["approval", "auth:totp"]',
        body: 'text("Hello {name}", max_length=80)',
      }),
    });
    expect(found.map(({ line }) => line)).toEqual([7, 8, 10]);
  });

  test('refuse a report that the Assistant has rewritten', async () => {
    const before = 'import shimpz._describe as d\nd.describe_action = lambda *_: {"at": 1}';
    expect(await diagnosticsOf({ 'actions/a.py': action({ before }) })).toMatchObject([
      { code: 'invalid_report' },
    ]);
  });
});

test('says why Python is unavailable', async () => {
  const missing = new Sandbox({ python: '/nonexistent/python' });
  const compiled = await build({ 'actions/a.py': action() }, missing);
  await missing.close();
  expect(compiled).toMatchObject({
    ok: false,
    diagnostics: [{ code: 'runtime_unavailable', message: expect.stringContaining('/nonexistent/python') }],
  });
});
