import { canonicalJson } from '@tokenward/schemas';
import type { DraftSchema } from './walk.js';

const isAny = (schema: DraftSchema): boolean => Object.keys(schema).every((key) => key === 'description');

/** One schema that takes what any of these takes. It is flat, and has one enum for each type of literal. */
export function anyOf(schemas: DraftSchema[]): DraftSchema {
  const options: DraftSchema[] = [];
  const bare = new Map<string, DraftSchema>();
  for (const option of schemas.flatMap((schema) => schema.anyOf ?? [schema])) {
    if (isAny(option)) return {};
    const { type, enum: values, ...others } = option;
    const key = `${type} ${values !== undefined}`;
    if (Object.keys(others).length > 0) options.push(option);
    else if (bare.has(key)) bare.get(key)?.enum?.push(...(values ?? []));
    else {
      const first = { type, ...(values && { enum: [...values] }) };
      bare.set(key, first);
      options.push(first);
    }
  }
  for (const option of bare.values()) {
    if (option.enum) option.enum = [...new Set(option.enum)];
    if (option.type === 'boolean' && option.enum?.length === 2) delete option.enum;
  }
  const [only] = options;
  return only && options.length === 1 ? only : { anyOf: options };
}

/** A union as it is written. What describes a type also describes that type or null. */
export function union(schemas: DraftSchema[]): DraftSchema {
  const [present, ...others] = schemas.filter(({ type }) => type !== 'null');
  const description = others.length === 0 ? present?.description : undefined;
  if (description === undefined) return anyOf(schemas);
  delete present?.description;
  return Object.assign(anyOf(schemas), { description });
}

/** A choice among values of any type. */
export function literals(values: (string | number | boolean)[]): DraftSchema {
  const numbers = values.every((value) => typeof value !== 'number' || Number.isInteger(value));
  const typeOf = (value: unknown): DraftSchema['type'] =>
    typeof value === 'string'
      ? 'string'
      : typeof value === 'boolean'
        ? 'boolean'
        : numbers
          ? 'integer'
          : 'number';
  return anyOf(values.map((value) => ({ type: typeOf(value), enum: [value] })));
}

function either([first = {}, ...others]: DraftSchema[]): DraftSchema {
  if (others.length === 0) return first;
  return anyOf([first, ...others].map(({ default: _, ...schema }) => schema));
}

/** One closed object that takes what any of these closed objects takes. */
export function mergeObjects(objects: DraftSchema[]): DraftSchema {
  const members = new Map<string, Map<string, DraftSchema>>();
  const demands = new Map<string, number>();
  for (const { properties = {}, required = [] } of objects) {
    for (const [name, schema] of Object.entries(properties)) {
      const known = members.get(name) ?? new Map<string, DraftSchema>();
      members.set(name, known.set(canonicalJson(schema), schema));
    }
    for (const name of required) demands.set(name, (demands.get(name) ?? 0) + 1);
  }
  return {
    type: 'object',
    properties: Object.fromEntries(
      [...members].map(([name, schemas]) => [name, either([...schemas.values()])]),
    ),
    required: [...members.keys()].filter((name) => demands.get(name) === objects.length),
    additionalProperties: false,
  };
}
