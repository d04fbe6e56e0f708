import { describe, expect, it } from '@jest/globals';
import type { JsonObject, ObjectSchema } from '@tokenward/contracts';
import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { validateValue, withDefaults } from './index.js';
import { patternChecker } from './pattern.js';
import { checkSchema } from './schema-subset.js';
import { Work } from './work.js';

const object = (properties: object, required = Object.keys(properties), more = {}) =>
  ({ type: 'object', properties, required, additionalProperties: false, ...more }) as ObjectSchema;
const holding = (value: object, $defs?: object) => object({ value }, ['value'], $defs && { $defs });
const ref = (name: string) => ({ $ref: `#/$defs/${name}` });
const union = (...anyOf: object[]) => ({ anyOf });
const list = (items: object) => ({ type: 'array', items });
const map = (additionalProperties: object, more = {}) => ({ type: 'object', additionalProperties, ...more });
const tag = (name: string) => ({ type: 'string', enum: [name] });
const [text, integer, nothing] = [{ type: 'string' }, { type: 'integer' }, { type: 'null' }];
const pair = { type: 'array', prefixItems: [text, integer], items: false, minItems: 2 };

function refusals(schema: unknown, format: 1 | 2 = 2) {
  const found: string[] = [];
  const rules = { format, checkPattern: patternChecker(), work: new Work() };
  const admitted = checkSchema(schema, ['input'], rules, (_path, _code, message) => found.push(message));
  expect(admitted).toBe(found.length === 0);
  return found.join('\n');
}

function problemOf(schema: ObjectSchema, value: unknown) {
  const parsed = validateValue(schema, value, 'input');
  return parsed.ok ? '' : parsed.problem;
}

describe('a format 2 type', () => {
  const shapes = union(object({ kind: tag('dot') }), object({ kind: tag('box'), side: integer }));
  const formatted = (format: string) => ({ type: 'string', format });

  it.each<[string, object, unknown, unknown, string]>([
    ['null', union(text, nothing), null, 1, 'must be string or null'],
    ['a literal', { type: 'boolean', enum: [true] }, true, false, 'must be one of [true]'],
    ['a choice of numbers', { type: 'integer', enum: [1, 2] }, 2, 3, 'must be one of [1,2]'],
    ['a tag', shapes, { kind: 'dot' }, { kind: 'line' }, 'value.kind must be one of ["dot","box"]'],
    ['a tagged object', shapes, { kind: 'box', side: 1 }, { kind: 'box' }, 'value.side is required'],
    [
      'a closed object in a union',
      shapes,
      { kind: 'dot' },
      { kind: 'dot', side: 1 },
      'unknown member "side"',
    ],
    ["a tuple's items", pair, ['a', 1], [1, 'a'], 'value.0 must be string'],
    ["a tuple's length", pair, ['a', 1], ['a', 1, 2], 'more than 2 items'],
    ['a map', map(integer), JSON.parse('{"__proto__":1}'), { a: '1' }, 'value.a must be integer'],
    ["a map's keys", map({}, { propertyNames: tag('a') }), { a: [] }, { b: [] }, 'has the key "b"'],
    ['any JSON', { description: 'Anything.' }, [{ a: null }], NaN, 'must be a number'],
    ['an open bound', { type: 'number', exclusiveMinimum: 0 }, 0.1, 0, 'must be > 0'],
    ['a decimal step', { type: 'number', multipleOf: 0.01 }, 19.99, 19.999, 'multiple of 0.01'],
    ['a date', formatted('date'), '2028-02-29', '2030-02-29', 'a date such as'],
    ['a moment', formatted('date-time'), '2030-01-31T09:30:00+01:00', '2030-01-31T09:30:00', 'its offset'],
    ['a time', formatted('time'), '09:30:00', '24:00:00', 'a time'],
    ['a duration', formatted('duration'), 'PT0.5S', 'PT', 'duration'],
    ['a UUID', formatted('uuid'), '123e4567-e89b-12d3-a456-426614174000', '123e4567', 'a UUID'],
    ['an email address', formatted('email'), 'zoë@example.com', 'a@example.com, b@example.com', 'email'],
    ['a URI', formatted('uri'), 'mailto:a@example.com', '/relative', 'absolute URI'],
    ['an IPv4 address', formatted('ipv4'), '192.0.2.1', '192.0.2', 'IPv4'],
    ['an IPv6 address', formatted('ipv6'), '2001:db8::1', '2001:db8', 'IPv6'],
  ])('%s is checked, and refused in format 1', (_, type, good, bad, problem) => {
    const schema = holding(type);
    expect([refusals(schema), problemOf(schema, { value: good })]).toEqual(['', '']);
    expect(problemOf(schema, { value: bad })).toContain(problem);
    expect(refusals(schema, 1)).not.toBe('');
  });

  it('may recur, as deep as any value may', () => {
    const schema = holding(ref('Tree'), { Tree: list(ref('Tree')) });
    const nested = (depth: number) => ({ value: JSON.parse('['.repeat(depth) + ']'.repeat(depth)) });
    expect([refusals(schema), problemOf(schema, nested(31))]).toEqual(['', '']);
    expect(problemOf(schema, { value: [[1]] })).toBe('input.value.0.0 must be array');
    expect(problemOf(schema, nested(32))).toContain('nests over 32 levels');
    expect(refusals(schema, 1)).not.toBe('');
  });

  it.each<[string, object, object?]>([
    ['additionalProperties', { type: 'object', properties: {}, required: [] }],
    ['additionalProperties', { ...object({}), additionalProperties: true }],
    ['refers to', ref('Absent')],
    ['refers to', ref('constructor')],
    ['refers to', { $ref: 'https://example.com/schema' }],
    ['only a name for itself', ref('A'), { A: union(text, ref('B')), B: ref('A') }],
    ['rename the type', text, { 'a/b': text }],
    ['$defs', { ...object({}), $defs: {} }],
    ['union within a union', union(union(text))],
    ['does not fit its type', { type: 'integer', minimum: 1, default: 0 }],
    ['does not fit its type', { ...ref('A'), default: { a: 1 } }, { A: object({}) }],
    ['no member of an object', list({ ...text, default: '' })],
    ['no value fits', { type: 'number', exclusiveMinimum: 1, maximum: 1 }],
    ['more items than', { ...pair, minItems: 3 }],
    ['format', { type: 'string', format: 'regex' }],
    ['pattern', map(text, { propertyNames: { type: 'string', pattern: '(?=a)' } })],
    ['allOf', { allOf: [text] }],
  ])('is refused with "%s": %j', (message, type, $defs = {}) => {
    expect(refusals(holding(type, $defs))).toContain(message);
  });
});

describe('the work of checking', () => {
  it('is small for a union that could be read in 2^30 ways', () => {
    const link = (name: string) => object({ next: ref('Chain'), [name]: text }, []);
    const schema = holding(ref('Chain'), { Chain: union(link('a'), link('b')) });
    const chain = (end: unknown) => Array.from({ length: 30 }).reduce((next) => ({ next }), end);
    expect(problemOf(schema, { value: chain({}) })).toBe('');
    expect(problemOf(schema, { value: chain(1) })).toContain('fits none of its types');
  });

  it('is bounded for a wide union under a long list', () => {
    const options = Array.from({ length: 5_000 }, (_, minimum) => ({ ...integer, minimum: 5_000 - minimum }));
    const schema = holding(list(union(...options)));
    expect(problemOf(schema, { value: [1, 1] })).toBe('');
    expect(problemOf(schema, { value: Array(200_000).fill(1) })).toContain('too much to check');
  });

  it('has room for the largest value of an ordinary type', () => {
    const json = union(text, integer, nothing, list(ref('Json')), map(ref('Json')));
    expect(problemOf(holding(ref('Json'), { Json: json }), { value: Array(260_000).fill(1) })).toBe('');
  });
});

describe('withDefaults', () => {
  const days = { ...integer, default: 30 };

  it('fills in what is absent at any depth, and keeps null and the input itself', () => {
    const range = object({ days, note: { ...union(text, nothing), default: 'none' } }, []);
    const schema = object({ all: list(range), byName: map(range), usual: { ...range, default: {} } }, []);
    const input = { all: [{ days: 0, note: null }], byName: { a: {} } };
    const filled = { days: 30, note: 'none' };
    expect(withDefaults(schema, input)).toEqual({ all: input.all, byName: { a: filled }, usual: filled });
    expect(input.byName.a).toEqual({});
  });

  it("takes them from the union's type that the value has", () => {
    const schema = holding(
      union(object({ kind: tag('a'), days }, ['kind']), object({ kind: tag('b'), hours: days }, ['kind'])),
    );
    expect(withDefaults(schema, { value: { kind: 'b' } })).toEqual({ value: { kind: 'b', hours: 30 } });
  });

  it('ends where a default holds itself', () => {
    const schema = holding(ref('A'), { A: object({ inner: { ...ref('A'), default: {} } }, []) });
    expect(withDefaults(schema, { value: {} })).toEqual({ value: { inner: {} } });
  });

  it('refuses to multiply a large default', () => {
    const schema = holding(list(object({ note: { ...text, default: 'x'.repeat(100_000) } }, [])));
    expect(withDefaults(schema, { value: [{}] }).value).toHaveLength(1);
    expect(() => withDefaults(schema, { value: Array(1_000).fill({}) })).toThrow('too large');
  });
});

describe('generated schemas', () => {
  // Few names and small numbers, so that a random value often fits.
  const name = fc.constantFrom('a', 'b', 'c');
  const small = fc.nat(2);
  const some = (type: string, keywords: Record<string, fc.Arbitrary<unknown>>) =>
    fc.record(keywords, { requiredKeys: [] }).map((chosen) => ({ type, ...chosen }));
  const { plain, any } = fc.letrec<{ plain: object; any: object }>((tie) => ({
    plain: fc.oneof(
      { maxDepth: 3, depthIdentifier: 'type' },
      fc.oneof(
        fc.constantFrom({}, nothing, text, integer, { type: 'boolean' }, ref('Named')),
        some('string', { enum: fc.uniqueArray(name, { minLength: 1 }), maxLength: small }),
        some('number', { exclusiveMinimum: small, multipleOf: fc.constantFrom(0.5, 2) }),
        some('integer', { enum: fc.uniqueArray(small, { minLength: 1 }), maximum: small }),
      ),
      some('array', { uniqueItems: fc.boolean(), maxItems: small }).chain((bounds) =>
        tie('any').map((items) => ({ ...bounds, items })),
      ),
      fc
        .tuple(fc.array(tie('any'), { minLength: 1, maxLength: 2 }), fc.option(tie('any')), fc.nat(1))
        .map(([prefixItems, rest, minItems]) => ({
          type: 'array',
          prefixItems,
          items: rest ?? false,
          minItems,
        })),
      fc
        .tuple(fc.dictionary(name, tie('any')), small, fc.option(tie('any'), { freq: 2 }))
        .map(([members, count, rest]) =>
          object(
            { ...members },
            Object.keys(members).slice(0, count),
            rest && { additionalProperties: rest },
          ),
        ),
      tie('any').map((values) => map(values, { propertyNames: tag('a'), minProperties: 1 })),
    ),
    any: fc.oneof(
      tie('plain'),
      fc.array(tie('plain'), { minLength: 1, maxLength: 3 }).map((options) => union(...options)),
    ),
  }));
  const schemas = fc.tuple(any, plain).map(([type, inner]) => holding(type, { Named: list(inner) }));
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, true, 0, 1, 2, 1.5, '', 'a', 'b', '😀😀'),
      fc.array(tie('json'), { maxLength: 3 }),
      fc.dictionary(name, tie('json'), { noNullPrototype: true }),
    ),
  }));

  it('are admitted, and judge values as Ajv does', () => {
    const ajv = new Ajv2020({ strict: false, validateSchema: false, code: { optimize: false } });
    const values = fc.sample(json, { seed: 1, numRuns: 100 }).map((value) => ({ value }) as JsonObject);
    let fitting = 0;
    const agrees = (schema: ObjectSchema) => {
      expect(refusals(schema)).toBe('');
      const theirs = ajv.compile(schema);
      const fit = values.filter((value) => !problemOf(schema, value));
      expect(fit).toEqual(values.filter((value) => theirs(value)));
      expect(fit.map((value) => withDefaults(schema, value))).toEqual(fit);
      fitting += fit.length;
    };
    fc.assert(fc.property(schemas, agrees), { seed: 1, numRuns: 150 });
    expect(fitting).toBeGreaterThan(1_000);
  });

  it('with a keyword overwritten are refused, or else safe to use', () => {
    const keyword = fc.constantFrom(
      ...[
        'type',
        'anyOf',
        '$ref',
        '$defs',
        'items',
        'prefixItems',
        'properties',
        'required',
        'enum',
        'default',
      ],
      ...['additionalProperties', 'propertyNames', 'format', 'multipleOf', 'pattern'],
    );
    const isSafe = (type: object, key: string, junk: unknown, value: unknown) => {
      const schema = holding({ ...type, [key]: junk }, { Named: text });
      if (!refusals(schema) && !problemOf(schema, { value })) withDefaults(schema, { value } as JsonObject);
    };
    fc.assert(fc.property(any, keyword, json, json, isSafe), { seed: 1, numRuns: 500 });
  });
});
