import { createHash } from 'node:crypto';
import type { Json } from '@tokenward/contracts';
import fc from 'fast-check';

/** A Python type, with one of its values both as an expression and as JSON. */
export interface Sample {
  type: string;
  value: string;
  json: Json;
  /** The classes that it needs, each after those that it uses. */
  definitions: string[];
}

const plain = (type: string, value: string, json: Json): Sample => ({ type, value, json, definitions: [] });
const literal = (type: string) => (json: string | number) => plain(type, JSON.stringify(json), json);
const instant = fc
  .integer({ min: 0, max: 4e9 })
  .map((seconds) => ({ seconds, text: new Date(seconds * 1000).toISOString().replace('.000', '') }));

const leaf = fc.oneof(
  fc.string({ unit: 'grapheme', maxLength: 4 }).map(literal('str')),
  fc.maxSafeInteger().map(literal('int')),
  fc.integer().map((count) => plain('float', `${count} / 4`, count / 4)),
  fc.boolean().map((json) => plain('bool', json ? 'True' : 'False', json)),
  fc.constantFrom('a', 1).map(literal('Literal["a", 1]')),
  fc.constant(plain('Any', '{"a": [1, None]}', { a: [1, null] })),
  fc.uuid().map((json) => plain('UUID', `UUID("${json}")`, json)),
  fc.nat().map((cents) => plain('Decimal', `Decimal("${cents}.50")`, `${cents}.50`)),
  fc
    .integer({ min: 1, max: 59 })
    .map((count) => plain('timedelta', `timedelta(2, ${count})`, `P2DT${count}S`)),
  instant.map(({ seconds, text }) => plain('datetime', `datetime.fromtimestamp(${seconds}, UTC)`, text)),
  instant.map(({ seconds, text }) =>
    plain('date', `datetime.fromtimestamp(${seconds}, UTC).date()`, text.slice(0, 10)),
  ),
  fc.nat(9).map((hour) => plain('time', `time(${hour}, 30)`, `0${hour}:30:00`)),
  fc.constant({
    ...plain('Colour', 'Colour.RED', 'red'),
    definitions: ['Colour = enum.Enum("Colour", {"RED": "red", "TWO": 2})'],
  }),
);

type Wrap = (
  one: Sample,
  other: Sample,
  name: string,
) => Omit<Sample, 'definitions'> & { definition?: string };

const record =
  (head: string, made = true): Wrap =>
  (a, b, name) => ({
    type: name,
    value: `${made ? name : 'dict'}(a=${a.value}, b=${b.value})`,
    json: { a: a.json, b: b.json },
    definition: `${head.replace('NAME', name)}:\n    a: ${a.type}\n    b: ${b.type}`,
  });

const WRAPS: Wrap[] = [
  (a) => plain(`list[${a.type}]`, `[${a.value}]`, [a.json]),
  (a, b) => plain(`tuple[${a.type}, ${b.type}]`, `(${a.value}, ${b.value})`, [a.json, b.json]),
  (a) => plain(`dict[str, ${a.type}]`, `{"k": ${a.value}}`, { k: a.json }),
  (a) => plain(`dict[int, ${a.type}]`, `{-1: ${a.value}}`, { '-1': a.json }),
  (a) => ({ ...a, type: `Optional[${a.type}]` }),
  (a) => plain(`Optional[${a.type}]`, 'None', null),
  // The value is of the second member, and the first cannot take its JSON.
  (a, b) => plain(`Union[dict[str, ${b.type}], list[${a.type}]]`, `[${a.value}]`, [a.json]),
  record('@dataclass\nclass NAME'),
  record('class NAME(TypedDict)', false),
];

const MODELS: Wrap[] = [
  record('class NAME(BaseModel)'),
  (a, _, name) => ({
    type: name,
    value: `${name}(theName=${a.value})`,
    json: { theName: a.json },
    definition: `class ${name}(BaseModel):\n    the_name: ${a.type} = Field(alias="theName")`,
  }),
];

export function pythonSample(withModels: boolean, depth = 3): fc.Arbitrary<Sample> {
  if (depth === 0) return leaf;
  const inner = pythonSample(withModels, depth - 1);
  const wraps = fc.constantFrom(...WRAPS, ...(withModels ? MODELS : []));
  const wrapped = fc.tuple(wraps, inner, inner).map(([wrap, a, b]) => {
    const digest = createHash('sha256').update(JSON.stringify(wrap(a, b, 'Name').definition ?? ''));
    const { definition, ...sample } = wrap(a, b, `C${digest.digest('hex').slice(0, 8)}`);
    return {
      ...sample,
      definitions: [...a.definitions, ...b.definitions, ...(definition ? [definition] : [])],
    };
  });
  return fc.oneof(leaf, wrapped, wrapped);
}
