import { LIMITS, type Diagnostic, type Format } from '@tokenward/contracts';
import { FILE_SCHEMA } from '@tokenward/schemas';
import type { Definition, Field, Note, Place, TypeNode, Wording } from './report.js';

/** Holds the bounds as the creator gave them: admission judges their values. */
export type DraftSchema = { type: keyof typeof BOUNDS } & Record<string, unknown>;

const BOUNDS = {
  string: ['minLength', 'maxLength', 'pattern'],
  integer: ['minimum', 'maximum'],
  number: ['minimum', 'maximum'],
  boolean: [],
  array: ['minItems', 'maxItems', 'uniqueItems'],
  object: [],
} satisfies Record<string, string[]>;

const MAX_ALIASES = 64;

/** What all the Actions of one report share. */
export interface Drafting {
  format: Format;
  types: TypeNode[];
  wording: Wording;
  /** Where each drafted schema is written. */
  places: Map<unknown, Place>;
  /** At most what the schemas take in the contract so far. It bounds the work that a report can cause. */
  bytes: number;
}

interface Walk {
  drafting: Drafting;
  diagnostics: Diagnostic[];
  /** The containers being expanded, outermost first. */
  open: TypeNode[];
  values: number;
  isTooDeep?: true;
  takesFiles?: boolean;
}

interface Resolved {
  node: Exclude<TypeNode, { kind: 'alias' }>;
  at: Place;
  /** Innermost first. */
  notes: { at: Place; notes: Note[] }[];
}

export interface DraftSchemas {
  input_schema: DraftSchema;
  output_schema: DraftSchema;
  input_files: string[];
  diagnostics: Diagnostic[];
}

/** A refused type is drafted as a plain string, so that admission can still judge its neighbours. */
export function draftSchemas(
  { parameters, result }: Definition,
  at: Place,
  drafting: Drafting,
): DraftSchemas {
  const diagnostics: Diagnostic[] = [];
  const input_files: string[] = [];

  const input: Walk = { drafting, diagnostics, open: [], values: 0 };
  const input_schema = draftObject(input, parameters, at, (field, resolved) => {
    if (resolved?.node.kind !== 'file') return draft(input, resolved);
    input_files.push(field.name);
    return withNotes(input, { ...FILE_SCHEMA }, resolved);
  });

  const output: Walk = { drafting, diagnostics, open: [], values: 0, takesFiles: drafting.format === 2 };
  const resolved = resolve(output, result.type, result.at);
  if (resolved && resolved.node.kind !== 'object' && resolved.node.kind !== 'unsupported') {
    const message = `an Action's result must be ${drafting.wording.objectType}; make this type one of its fields`;
    refuse(output, result.at, 'result_not_object', message);
  }
  const output_schema = draft(output, resolved);

  return {
    input_schema: settle(input, input_schema, at, 'input'),
    output_schema: settle(output, output_schema, result.at, 'result'),
    input_files,
    diagnostics,
  };
}

function emptyObject(): DraftSchema {
  return { type: 'object', properties: {}, required: [], additionalProperties: false };
}

export function isOverBudget(drafting: Drafting): boolean {
  return drafting.bytes > LIMITS.contractBytes;
}

function settle(walk: Walk, schema: DraftSchema, at: Place, name: string): DraftSchema {
  if (walk.values <= LIMITS.schemaValues)
    return schema.type === 'object' && !walk.isTooDeep ? schema : emptyObject();
  const message = `the ${name} expands to more than ${LIMITS.schemaValues} schema values; use fewer or flatter types`;
  refuse(walk, at, 'type_too_large', message);
  return emptyObject();
}

function isSpent(walk: Walk): boolean {
  return walk.values > LIMITS.schemaValues || isOverBudget(walk.drafting);
}

function refuse(walk: Walk, at: Place, code: string, message: string): void {
  walk.diagnostics.push({ ...at, code, message });
}

function resolve(walk: Walk, index: number, use: Place): Resolved | undefined {
  const aliases = new Set<TypeNode>();
  const notes: Resolved['notes'] = [];
  let at = use;
  for (let node = walk.drafting.types[index]; node; node = walk.drafting.types[node.type]) {
    if (aliases.has(node) || walk.open.includes(node)) {
      refuse(
        walk,
        at,
        'recursive_type',
        'this type contains itself; use a flat list, with ids for the links',
      );
      return undefined;
    }
    at = node.at ?? at;
    if (aliases.size > MAX_ALIASES || walk.open.length >= LIMITS.schemaDepth) {
      walk.isTooDeep = true;
      refuse(
        walk,
        at,
        'type_too_deep',
        `types nest more than ${LIMITS.schemaDepth} levels deep here; flatten them`,
      );
      return undefined;
    }
    if (node.kind !== 'alias') return { node, at, notes };
    aliases.add(node);
    if (node.notes.length > 0) notes.unshift({ at, notes: node.notes });
  }
  refuse(walk, at, 'invalid_report', 'this type is missing from what the sandbox reported');
  return undefined;
}

function draft(walk: Walk, resolved: Resolved | undefined): DraftSchema {
  const schema = resolved && draftNode(walk, resolved);
  return schema ? withNotes(walk, schema, resolved) : { type: 'string' };
}

function withNotes(walk: Walk, schema: DraftSchema, resolved: Resolved): DraftSchema {
  for (const { at, notes } of resolved.notes) {
    for (const note of notes) if (!isSpent(walk)) annotate(walk, schema, note, at);
  }
  walk.drafting.places.set(schema, resolved.notes.at(-1)?.at ?? resolved.at);
  return schema;
}

function draftNode(walk: Walk, { node, at }: Resolved): DraftSchema | undefined {
  spend(walk, node.kind);
  if (isSpent(walk)) return undefined;
  switch (node.kind) {
    case 'unsupported': {
      const code = node.form === 'missing' ? 'type_missing' : 'unsupported_type';
      refuse(walk, at, code, walk.drafting.wording.forms[node.form]?.(node.detail) ?? node.form);
      return undefined;
    }
    case 'file':
      if (walk.takesFiles) return { ...FILE_SCHEMA };
      refuse(
        walk,
        at,
        'misplaced_file',
        "a `File` can only be one of the Action's own parameters; move it there",
      );
      return undefined;
    case 'choice':
      for (const value of node.values) if (!isSpent(walk)) spend(walk, value);
      if (isSpent(walk)) return undefined;
      if (node.values.every((value) => typeof value === 'string' && value !== '')) {
        return { type: 'string', enum: node.values };
      }
      refuse(walk, at, 'invalid_choice', 'each choice must be a string that is not empty');
      return undefined;
    case 'array':
      return inside(walk, node, () => ({ type: 'array', items: draft(walk, resolve(walk, node.items, at)) }));
    case 'null':
    case 'any':
    case 'map':
    case 'tuple':
    case 'union':
      refuse(walk, at, 'unsupported_type', 'this type is not supported');
      return undefined;
    case 'object':
      return inside(walk, node, () => draftObject(walk, node.fields, at, (_, type) => draft(walk, type)));
    default:
      return { type: node.kind };
  }
}

function inside(walk: Walk, node: TypeNode, expand: () => DraftSchema): DraftSchema {
  walk.open.push(node);
  const schema = expand();
  walk.open.pop();
  return schema;
}

function draftObject(
  walk: Walk,
  fields: Field[],
  at: Place,
  draftField: (field: Field, type: Resolved | undefined) => DraftSchema,
): DraftSchema {
  const properties: [string, DraftSchema][] = [];
  const required: string[] = [];
  for (const field of fields) {
    spend(walk, field.name);
    if (isSpent(walk)) break;
    properties.push([field.name, draftField(field, resolve(walk, field.type, field.at ?? at))]);
    if (!field.optional) required.push(field.name);
  }
  return { ...emptyObject(), properties: Object.fromEntries(properties), required };
}

function annotate(walk: Walk, schema: DraftSchema, note: Note, at: Place): void {
  const invalid = (message: string) => refuse(walk, at, 'invalid_annotation', message);
  if (note === null || typeof note === 'string') {
    spend(walk, note);
    if (note === null) invalid('a type takes only a description and bounds, such as `{"maxLength": 80}`');
    else if ('description' in schema) invalid('this type has two descriptions; keep one');
    else schema.description = note;
    return;
  }
  const allowed: string[] = BOUNDS[schema.type];
  const bounds = Object.entries(note);
  if (bounds.length === 0) spend(walk, null);
  for (const [name, value] of bounds) {
    spend(walk, value);
    if (isSpent(walk)) return;
    if (value === null)
      invalid(`\`${name}\` must be a plain string, a boolean, or a finite number below 2^53`);
    else if (allowed.includes(name)) schema[name] = value;
    else if (allowed.length === 0) invalid(`the type ${schema.type} takes no bounds; remove them`);
    else invalid(`\`${name}\` is not a bound of the type ${schema.type}; use ${allowed.join(', ')}`);
  }
}

/** Counts one JSON value of the schema. Admission counts exactly; this only stops the expansion early. */
function spend(walk: Walk, value: unknown): void {
  walk.values += 1;
  walk.drafting.bytes += typeof value === 'string' ? value.length : 1;
}
