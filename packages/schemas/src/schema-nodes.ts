import { type Format, STRING_FORMATS } from '@tokenward/contracts';
import Type, { type TSchema } from 'typebox';
import { closed } from './parser.js';

// The keywords of each kind of schema, in each format. The schemas within one are checked in their turn.

const SAFE = { minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER };
const Count = Type.Optional(Type.Integer({ ...SAFE, minimum: 0 }));
const Bound = Type.Optional(Type.Number(SAFE));
const choices = (item: TSchema) => Type.Optional(Type.Array(item, { minItems: 1, uniqueItems: true }));

const described = { description: Type.Optional(Type.String()) };
const typed = { type: Type.String(), ...described };
const string = { ...typed, minLength: Count, maxLength: Count, pattern: Type.Optional(Type.String()) };
const number = { ...typed, minimum: Bound, maximum: Bound };
const array = {
  ...typed,
  items: Type.Unknown(),
  minItems: Count,
  maxItems: Count,
  uniqueItems: Type.Optional(Type.Boolean()),
};
const members = { properties: Type.Object({}), required: Type.Array(Type.String(), { uniqueItems: true }) };
const object = { ...typed, ...members, additionalProperties: Type.Unsafe<false>({ const: false }) };

const defaulted = { default: Type.Optional(Type.Unknown()) };
const stepped = {
  exclusiveMinimum: Bound,
  exclusiveMaximum: Bound,
  multipleOf: Type.Optional(Type.Number({ exclusiveMinimum: 0, maximum: SAFE.maximum })),
};

export const NODE_SHAPES: Record<Format, Record<string, TSchema>> = {
  1: {
    string: closed({ ...string, enum: choices(Type.String({ minLength: 1 })) }),
    integer: closed(number),
    number: closed(number),
    boolean: closed(typed),
    array: closed(array),
    object: closed(object),
  },
  2: {
    string: closed({
      ...{ ...string, ...defaulted },
      enum: choices(Type.String()),
      format: Type.Optional(Type.Enum([...STRING_FORMATS])),
    }),
    integer: closed({ ...number, ...stepped, ...defaulted, enum: choices(Type.Integer(SAFE)) }),
    number: closed({ ...number, ...stepped, ...defaulted, enum: choices(Type.Number(SAFE)) }),
    boolean: closed({ ...typed, ...defaulted, enum: choices(Type.Boolean()) }),
    null: closed({ ...typed, ...defaulted }),
    array: closed({ ...array, ...defaulted, prefixItems: Type.Optional(Type.Array(Type.Unknown())) }),
    object: closed({ ...object, ...defaulted }),
    map: closed({
      ...{ ...typed, ...defaulted, ...Type.Partial(Type.Object(members)).properties },
      additionalProperties: Type.Object({}),
      propertyNames: Type.Optional(Type.Object({ type: Type.Unsafe<'string'>({ const: 'string' }) })),
      minProperties: Count,
      maxProperties: Count,
    }),
    union: closed({ ...described, ...defaulted, anyOf: Type.Array(Type.Unknown(), { minItems: 1 }) }),
    reference: closed({ ...described, ...defaulted, $ref: Type.String() }),
    any: closed({ ...described, ...defaulted }),
  },
};

/** Its key in {@link NODE_SHAPES}. */
export function kindOf(node: Record<string, unknown>, format: Format): string {
  if (!('type' in node)) return 'anyOf' in node ? 'union' : '$ref' in node ? 'reference' : 'any';
  if (format === 2 && node.type === 'object' && node.additionalProperties) return 'map';
  return typeof node.type === 'string' && TYPES.includes(node.type) ? node.type : '';
}

const TYPES = ['string', 'integer', 'number', 'boolean', 'null', 'array', 'object'];
