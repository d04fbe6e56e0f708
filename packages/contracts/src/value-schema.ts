import type { Json } from './json.js';

// The subset of JSON Schema 2020-12 that an Action's types can produce. Format 1 has only a part of it.

export const STRING_FORMATS = [
  'date-time',
  'date',
  'time',
  'duration',
  'uuid',
  'email',
  'uri',
  'ipv4',
  'ipv6',
] as const;
export type StringFormat = (typeof STRING_FORMATS)[number];

interface Annotated {
  description?: string;
  /** Only on a member of an object. */
  default?: Json;
}

export interface StringSchema extends Annotated {
  type: 'string';
  enum?: string[];
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  format?: StringFormat;
}

export interface NumberSchema extends Annotated {
  type: 'integer' | 'number';
  enum?: number[];
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;
}

export interface BooleanSchema extends Annotated {
  type: 'boolean';
  enum?: boolean[];
}

export interface NullSchema extends Annotated {
  type: 'null';
}

/** A list or, with `prefixItems`, a tuple. */
export interface ArraySchema extends Annotated {
  type: 'array';
  prefixItems?: ValueSchema[];
  /** For each item after the `prefixItems`. */
  items: ValueSchema | false;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
}

/** A closed object or, with a schema for `additionalProperties`, a map. Only a map may lack `properties` and `required`. */
export interface ObjectSchema extends Annotated {
  type: 'object';
  properties?: Record<string, ValueSchema>;
  required?: string[];
  additionalProperties: ValueSchema | false;
  propertyNames?: StringSchema;
  minProperties?: number;
  maxProperties?: number;
  /** Only at the root. */
  $defs?: Definitions;
}

export interface UnionSchema extends Annotated {
  type?: undefined;
  anyOf: ValueSchema[];
}

export interface ReferenceSchema extends Annotated {
  type?: undefined;
  /** {@link DEFINITION} and a name in the root's `$defs`. */
  $ref: string;
}

/** Any JSON. */
export interface AnySchema extends Annotated {
  type?: undefined;
}

export type TypedSchema =
  StringSchema | NumberSchema | BooleanSchema | NullSchema | ArraySchema | ObjectSchema;
export type ValueSchema = TypedSchema | UnionSchema | ReferenceSchema | AnySchema;
export type Definitions = Record<string, ValueSchema>;

export const DEFINITION = '#/$defs/';

export const isUnion = (schema: ValueSchema): schema is UnionSchema => 'anyOf' in schema;
export const isReference = (schema: ValueSchema): schema is ReferenceSchema => '$ref' in schema;

export function definitionOf(
  { $ref }: ReferenceSchema,
  definitions: Definitions = {},
): ValueSchema | undefined {
  const name = $ref.slice(DEFINITION.length);
  return Object.hasOwn(definitions, name) ? definitions[name] : undefined;
}

/** The forms that a value may take, with unions and references opened. A cycle among them adds nothing. */
export function formsOf(schema: ValueSchema, definitions?: Definitions): (TypedSchema | AnySchema)[] {
  // A Set's iteration reaches what is added on the way.
  const reached = new Set([schema]);
  for (const each of reached) {
    const inner = isUnion(each) ? each.anyOf : isReference(each) ? [definitionOf(each, definitions)] : [];
    for (const next of inner) if (next) reached.add(next);
  }
  return [...reached].filter((each) => !isUnion(each) && !isReference(each));
}

/** The schema of an object's member, or `false` if it may not have one of that name. */
export function memberSchema(
  { properties, additionalProperties }: ObjectSchema,
  name: string,
): ValueSchema | false {
  return (properties && Object.hasOwn(properties, name) && properties[name]) || additionalProperties;
}

/** The schema of a list's item, or `false` if it may not be so long. */
export function itemSchema({ prefixItems, items }: ArraySchema, index: number): ValueSchema | false {
  return prefixItems?.[index] ?? items;
}
