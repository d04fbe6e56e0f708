import { type JsonObject, LIMITS, type ObjectSchema, type ValueSchema } from '@tokenward/contracts';
import { Ajv, type ErrorObject, type SchemaObject } from 'ajv';
import { LRUCache } from 'lru-cache';
import { jsonProblem } from './json.js';
import { withLinearUniqueItems, withMaxErrors } from './keywords.js';
import { describeError, type Parsed } from './parser.js';
import { visible } from './text.js';
import { Work, WorkExceeded } from './work.js';

type Root = 'input' | 'result';
type Validator = (value: unknown, root: Root) => Parsed<JsonObject>;

const MAX_BYTES = { input: LIMITS.inputBytes, result: LIMITS.resultBytes };
const MAX_FAULTS = 8;
const MAX_FAULT_LENGTH = 600;
const STEPS_PER_MEMBER = 4;

const validators = new LRUCache<string, Validator>({
  max: 1024,
  maxSize: 8 * LIMITS.contractBytes,
  sizeCalculation: (_validator, schemaJson) => schemaJson.length,
});

/** Checks a value against an admitted schema, and changes nothing in it. The problem never quotes a member's value. */
export function validateValue(schema: ObjectSchema, value: unknown, root: Root): Parsed<JsonObject> {
  const problem = jsonProblem(value, root, {
    depth: LIMITS.schemaDepth,
    bytes: MAX_BYTES[root],
    number: Number.MAX_SAFE_INTEGER,
  });
  if (problem) return { ok: false, problem };

  const key = JSON.stringify(schema);
  const validator = validators.get(key) ?? compile(schema);
  validators.set(key, validator);
  return validator(value, root);
}

function compile(schema: ObjectSchema): Validator {
  const work = new Work();
  // An Ajv instance keeps all it has compiled, so each schema gets its own, which goes when the cache drops it.
  const ajv = new Ajv({
    strict: false,
    meta: false,
    validateSchema: false,
    ownProperties: true,
    allErrors: true,
    code: { regExp: work.regExp, optimize: false },
  });
  ajv.addKeyword({ keyword: 'steps', errors: false, validate: work.charge });
  const validate = withMaxErrors(withLinearUniqueItems(ajv)).compile<JsonObject>(forAjv(schema));

  return (value, root) => {
    work.begin();
    try {
      return validate(value)
        ? { ok: true, value }
        : { ok: false, problem: describeAll(validate.errors ?? [], root) };
    } catch (error) {
      if (!(error instanceof WorkExceeded)) throw error;
      return {
        ok: false,
        problem: `${root} is too much to check against its schema; send less text or fewer items`,
      };
    } finally {
      validate.errors = null;
    }
  };
}

function forAjv(schema: ValueSchema): SchemaObject {
  if (schema.type === 'array')
    return { ...schema, items: { ...forAjv(schema.items), maxErrors: MAX_FAULTS } };
  if (schema.type !== 'object') return schema;
  const members = Object.entries(schema.properties).map(([name, member]) => [name, forAjv(member)] as const);
  // Ajv skips this one name in `properties`.
  const proto = members.find(([name]) => name === '__proto__');
  return {
    ...schema,
    // Every declared member is looked for, even in an empty object.
    steps: members.length * STEPS_PER_MEMBER,
    properties: Object.fromEntries(members),
    ...(proto && { patternProperties: { '^__proto__$': proto[1] } }),
  };
}

function describeAll(errors: ErrorObject[], root: Root): string {
  const faults = errors
    .slice(0, MAX_FAULTS)
    .map((error) => visible(describeError(error, root), MAX_FAULT_LENGTH));
  return [...faults, ...(errors.length > MAX_FAULTS ? ['and more'] : [])].join('; ');
}
