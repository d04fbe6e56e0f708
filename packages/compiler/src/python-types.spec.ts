import { expect, it } from '@jest/globals';
import { FILE_SCHEMA } from '@tokenward/schemas';
import {
  contractOf,
  describeConfined,
  diagnosticsOf,
  expectMarked,
  FORMAT_2,
  object,
} from '../test/harness.js';
import { action, expectRoundTrips, HEAD, install } from '../test/python-actions.js';

const [string, integer, none] = ['string', 'integer', 'null'].map((type) => ({ type }));
const text = (format: string) => ({ type: 'string', format });
const list = (items: unknown) => ({ type: 'array', items });
const map = (values: unknown) => ({ type: 'object', additionalProperties: values });
const anyOf = (...options: unknown[]) => ({ anyOf: options });

describeConfined("format 2's Python types", () => {
  const NAMED = `
class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2
T = TypeVar("T")
@dataclass
class Box(Generic[T]):
    value: T
    tags: list[str] = field(default_factory=list)
    size: int = field(default=0, init=False)
class Loose(TypedDict, total=False):
    name: Required[str]
    note: "str"
class Point(NamedTuple):
    x: int
Id = NewType("Id", str)`;
  const PARAMETERS: [string, unknown][] = [
    ['int = 30', { ...integer, default: 30 }],
    ['str | None = None', { ...anyOf(string, none), default: null }],
    ['Optional[Union[int, Id]]', anyOf(integer, string, none)],
    ['Literal["b", "a", None]', anyOf({ ...string, enum: ['b', 'a'] }, none)],
    ['Literal[True]', { type: 'boolean', enum: [true] }],
    ['Level = Level.HIGH', { ...integer, enum: [1, 2], default: 2 }],
    [
      'tuple[str, int]',
      { type: 'array', prefixItems: [string, integer], items: false, minItems: 2, maxItems: 2 },
    ],
    ['tuple[str, ...] = ()', { ...list(string), default: [] }],
    ['set[int]', { ...list(integer), uniqueItems: true }],
    ['Mapping[str, Sequence[Any]]', map(list({}))],
    ['dict[Level, int]', { ...map(integer), propertyNames: { ...string, enum: ['1', '2'] } }],
    ['dict', map({})],
    ['datetime = datetime.now()', text('date-time')],
    ['date = date(2030, 1, 31)', { ...text('date'), default: '2030-01-31' }],
    ['UUID', text('uuid')],
    ['Annotated[str, "A name.", {"maxLength": 8}]', { ...string, description: 'A name.', maxLength: 8 }],
    ['Box[int]', object({ value: integer, tags: { ...list(string), default: [] } }, ['value'])],
    ['Loose', object({ name: string, note: string }, ['name'])],
    ['Point', object({ x: integer })],
    ['File | None = None', FILE_SCHEMA],
  ];

  it.each(['', 'from __future__ import annotations\n'])('become schemas %s', async (future) => {
    const parameters = PARAMETERS.map(([written], index) => `p${index}: ${written}`).join(', ');
    const { input_schema, output_schema } = await install(
      future + action(`(context: Context, *, ${parameters}) -> Box[File]:`, NAMED),
    );
    expect(Object.keys(input_schema.properties!)).toHaveLength(PARAMETERS.length);
    for (const [index, [written, schema]] of PARAMETERS.entries()) {
      const found = {
        written,
        schema: input_schema.properties![`p${index}`],
        isRequired: input_schema.required!.includes(`p${index}`),
      };
      expect(found).toEqual({ written, schema, isRequired: !written.includes(' = ') });
    }
    expect(output_schema).toEqual(object({ value: FILE_SCHEMA, tags: list(string), size: integer }));
  });

  it('may contain themselves', async () => {
    const tree =
      '@dataclass\nclass Tree:\n    children: list["Tree"]\n    def size(self): return 1 + sum(map(Tree.size, self.children))';
    const { input_schema, run } = await install(
      action('(tree: Tree) -> dict[str, int]:', tree, 'return {"size": tree.size()}'),
    );
    expect(input_schema.$defs).toEqual({ Tree: object({ children: list({ $ref: '#/$defs/Tree' }) }) });
    expect(await run({ tree: { children: [{ children: [{ children: [] }] }] } })).toEqual({ size: 3 });
  });

  it("give format 1's schemas for format 1's types, and are refused there", async () => {
    const shared =
      'class Row(TypedDict):\n    kind: NotRequired[Literal["b", "a"]]\n    rows: Annotated[list[float], "Some.", {"maxItems": 3}]';
    const sources = {
      'actions/a.py': action('(row: Row, flag: bool) -> Row:', shared).replace('def run', 'async def run'),
    };
    expect((await contractOf({ ...FORMAT_2, ...sources })).actions).toEqual(
      (await contractOf(sources)).actions,
    );
    const refused = await diagnosticsOf({ 'actions/a.py': action('(day: date | None = None) -> dict:') });
    expect(new Set(refused.map(({ code }) => code))).toEqual(
      new Set(['action_not_async', 'parameter_default', 'unsupported_type']),
    );
  });

  it("are refused, each on its line, with all of the file's other faults", async () => {
    const source = `${HEAD}import nowhere #! third_party_import
LIMIT = int("many") #! import_failed
class Plain: pass
T = TypeVar("T")
@dataclass
class Row:
    content: bytes #! unsupported_type
    hook: Callable[[], None] #! unsupported_type
    seed: InitVar[int] #! unsupported_type
    lost: "nowhere.Thing"
@action() #! description_missing
def run(
    row: Row,
    plain: Plain, #! unsupported_type
    bare, #! type_missing
    keys: dict[tuple[int, int], str], #! unsupported_type
    later: "Undefined", #! unsupported_type
    files: list[File], #! misplaced_file
    **rest, #! parameter_variadic
) -> list[str]: #! result_not_object
    pass
`;
    await expectMarked({ ...FORMAT_2, 'actions/a.py': source });
    const messages = (await diagnosticsOf({ ...FORMAT_2, 'actions/a.py': source })).map(
      ({ message }) => message,
    );
    expect(messages).toContain('JSON cannot carry `bytes`; use a `File`, or a `str` of base64');
  });

  it('say what to return in place of None', async () => {
    const found = await diagnosticsOf({ ...FORMAT_2, 'actions/a.py': action('() -> None:') });
    expect(found).toMatchObject([{ message: expect.stringContaining('return `{}`') }]);
  });

  it('are refused if they grow without end', async () => {
    const growing = 'T = TypeVar("T")\n@dataclass\nclass Grow(Generic[T]):\n    more: "Grow[list[T]] | None"';
    const found = await diagnosticsOf({
      ...FORMAT_2,
      'actions/a.py': action('(grow: Grow[int]) -> dict:', growing),
    });
    expect(found.map(({ code }) => code)).toContain('type_too_deep');
  });

  it('make a round trip through the contract and the sandbox, for any sample', () => expectRoundTrips([]));
});
