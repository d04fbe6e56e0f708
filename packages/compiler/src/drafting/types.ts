import { FILE_SCHEMA } from '@tokenward/schemas';
import { EXPLAINED } from '../diagnostics.js';
import type { Field, Place, TypeNode } from '../report.js';
import { withBounds, withDescription, withNotes } from './notes.js';
import { literals, union } from './unions.js';
import {
  type DraftSchema,
  isSpent,
  refuse,
  refuseRecursion,
  resolve,
  type Resolved,
  spend,
  type Walk,
} from './walk.js';

type Node<Kind> = Extract<TypeNode, { kind: Kind }>;

const FORMAT_2_KINDS = new Set<TypeNode['kind']>(['null', 'any', 'map', 'tuple', 'union']);
const CONTAINERS = new Set<TypeNode['kind']>(['object', 'map', 'array', 'tuple', 'union']);
/** What every schema of a kind holds. Counting it ends a hostile report's expansion several times sooner. */
const LEAST_TEXT: Partial<Record<TypeNode['kind'], string>> = {
  object: '"type":"object","properties":{},"required":[],"additionalProperties":false',
  map: '"type":"object","additionalProperties":',
  array: '"type":"array","items":',
  tuple: '"type":"array","items":',
};
const MAX_NAME_LENGTH = 48;

export const DEFINITIONS = '#/$defs/';

/** A refused type is drafted as a plain string, so that admission can still judge its neighbours. */
export function draft(walk: Walk, resolved: Resolved | undefined): DraftSchema {
  if (resolved && walk.shared && isLibraryObject(resolved)) return share(walk, resolved);
  if (resolved && CONTAINERS.has(resolved.node.kind)) return draftContainer(walk, resolved);
  const schema = resolved && draftNode(walk, resolved);
  return schema ? withNotes(walk, schema, resolved) : { type: 'string' };
}

const isLibraryObject = ({ node }: Resolved): boolean =>
  node.kind === 'object' && node.fields.length > 0 && node.fields.every(({ at }) => !at);

function share(walk: Walk, resolved: Resolved): DraftSchema {
  let definition = walk.definitions.get(resolved.key);
  if (!definition) {
    definition = { name: freeName(walk, resolved.name) };
    walk.definitions.set(resolved.key, definition);
    walk.shared?.push(resolved);
  }
  spend(walk, definition.name);
  return withDescription(walk, { $ref: DEFINITIONS + definition.name }, resolved);
}

/** Drafts the shared objects, and those that they refer to in turn. */
export function draftShared(walk: Walk): void {
  for (const resolved of walk.shared ?? []) draftContainer(walk, resolved);
}

/** Written out, unless it turns out to contain itself: then it goes into `$defs`. */
function draftContainer(walk: Walk, resolved: Resolved): DraftSchema {
  const { key, node, at } = resolved;
  const { open, definitions } = walk;
  const since = open.findLastIndex((outer) => outer.key === key);
  const cycle = since < 0 ? [] : open.slice(since);
  // A union among the options of another is always written out, so that unions stay flat.
  const isOption = node.kind === 'union' && open.at(-1)?.node.kind === 'union';
  if (isOption && since >= 0 && cycle.every((outer) => outer.node.kind === 'union'))
    return refuseRecursion(walk, at) ?? { type: 'string' };

  // A cycle is cut at a type with a name, if it has one.
  const names = cycle.filter((outer, index) => outer.name && !isOptionAt(open, since + index));
  if (since >= 0 && !isOption && !definitions.has(key) && (resolved.name || names.length === 0))
    definitions.set(key, { name: freeName(walk, resolved.name) });

  let definition = isOption ? undefined : definitions.get(key);
  if (definition && (since >= 0 || definition.schema)) spend(walk, definition.name);
  else {
    open.push(resolved);
    const schema = draftNode(walk, resolved);
    open.pop();
    if (!schema) return { type: 'string' };
    withBounds(walk, schema, resolved);
    definition = isOption ? undefined : definitions.get(key);
    if (!definition) return withDescription(walk, schema, resolved);
    definition.schema = schema;
    walk.drafting.places.set(schema, at);
  }
  return withDescription(walk, { $ref: DEFINITIONS + definition.name }, resolved);
}

function isOptionAt(open: Resolved[], index: number): boolean {
  return open[index]?.node.kind === 'union' && open[index - 1]?.node.kind === 'union';
}

function freeName({ names }: Walk, written = ''): string {
  const name = /[A-Za-z]\w*/.exec(written.slice(0, MAX_NAME_LENGTH))?.[0] ?? 'Type';
  const count = (names.get(name) ?? 0) + 1;
  names.set(name, count);
  return count === 1 ? name : `${name}-${count}`;
}

function draftNode(walk: Walk, { node, at }: Resolved): DraftSchema | undefined {
  spend(walk, (walk.drafting.format === 2 && LEAST_TEXT[node.kind]) || node.kind);
  if (isSpent(walk)) return undefined;
  if (walk.drafting.format === 1 && FORMAT_2_KINDS.has(node.kind))
    return refuse(
      walk,
      at,
      'unsupported_type',
      'this type is part of format 2; set `spec = 2` in the manifest',
    );
  const part = (index: number) => draft(walk, resolve(walk, index, at));
  const parts = (indexes: number[]) => indexes.flatMap((index) => (isSpent(walk) ? [] : [part(index)]));
  switch (node.kind) {
    case 'unsupported':
      return refuseForm(walk, node, at);
    case 'file':
      return walk.takesFiles
        ? { ...FILE_SCHEMA }
        : refuse(
            walk,
            at,
            'misplaced_file',
            "a `File` can only be one of the Action's own parameters; move it there",
          );
    case 'any':
      return {};
    case 'choice':
      return draftChoice(walk, node, at);
    case 'union':
      return union(parts(node.options));
    case 'array':
      return { type: 'array', items: part(node.items) };
    case 'tuple':
      return tuple(parts(node.items), node.required, node.rest === undefined ? undefined : part(node.rest));
    case 'object':
      return draftObject(walk, node.fields, at);
    case 'map':
      return {
        ...(node.fields?.length ? draftObject(walk, node.fields, at) : { type: 'object' }),
        ...(node.keys !== undefined && propertyNames(part(node.keys))),
        additionalProperties: part(node.values),
      };
    default:
      return { type: node.kind };
  }
}

function refuseForm(walk: Walk, { form, detail }: Node<'unsupported'>, at: Place): undefined {
  if (form === 'explained')
    return refuse(walk, at, EXPLAINED, 'this type cannot be read; mend what it is made of');
  const code = form === 'missing' ? 'type_missing' : 'unsupported_type';
  const { format, wording } = walk.drafting;
  const member = format === 2 && walk.unplaced.length > 0 ? `in \`${walk.unplaced.join('.')}\`, ` : '';
  return refuse(walk, at, code, member + (wording.forms[form]?.(detail) ?? form));
}

function draftChoice(walk: Walk, { values }: Node<'choice'>, at: Place): DraftSchema | undefined {
  for (const value of values) if (!isSpent(walk)) spend(walk, value);
  if (isSpent(walk)) return undefined;
  if (walk.drafting.format === 1) {
    return values.every((value) => typeof value === 'string' && value !== '')
      ? { type: 'string', enum: values }
      : refuse(walk, at, 'invalid_choice', 'each choice must be a string that is not empty');
  }
  return values.length > 0 && values.every((value) => value !== null)
    ? literals(values)
    : refuse(
        walk,
        at,
        'invalid_choice',
        'give at least one choice, each a string, a boolean or a number below 2^53',
      );
}

function tuple(prefixItems: DraftSchema[], minItems = prefixItems.length, rest?: DraftSchema): DraftSchema {
  // JSON Schema has no empty `prefixItems`.
  if (prefixItems.length === 0)
    return { type: 'array', ...(rest ? { items: rest } : { items: {}, maxItems: 0 }) };
  return {
    type: 'array',
    prefixItems,
    items: rest ?? false,
    minItems,
    ...(!rest && { maxItems: prefixItems.length }),
  };
}

function propertyNames(keys: DraftSchema): DraftSchema {
  const isAnyText =
    Object.keys(keys).length === 0 || (keys.type === 'string' && Object.keys(keys).length === 1);
  return isAnyText ? {} : { propertyNames: keys };
}

export function draftObject(
  walk: Walk,
  fields: Field[],
  at: Place,
  draftField = (field: Field, place: Place) =>
    draftMember(walk, field, resolve(walk, field.type, place), place),
): DraftSchema {
  const properties: [string, DraftSchema][] = [];
  const required: string[] = [];
  const { unplaced } = walk;
  for (const field of fields) {
    spend(walk, field.name);
    if (isSpent(walk)) break;
    walk.unplaced = field.at ? [] : [...unplaced, field.name];
    properties.push([field.name, draftField(field, field.at ?? at)]);
    walk.unplaced = unplaced;
    if (!field.optional) required.push(field.name);
  }
  return {
    type: 'object',
    properties: Object.fromEntries(properties),
    required,
    additionalProperties: false,
  };
}

export function draftMember(walk: Walk, field: Field, type: Resolved | undefined, at: Place): DraftSchema {
  const faults = walk.diagnostics.length;
  const schema = draft(walk, type);
  if (field.default === undefined || !type || walk.diagnostics.length > faults) return schema;
  spend(walk, field.default);
  if (isSpent(walk)) return schema;
  try {
    schema.default = JSON.parse(field.default);
  } catch {
    refuse(
      walk,
      at,
      'invalid_annotation',
      'this default is not a value; write it as JSON, such as `30`, `"open"` or `[]`',
    );
  }
  return schema;
}
