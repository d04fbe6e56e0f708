import type { Diagnostic } from '@tokenward/contracts';
import { FILE_SCHEMA } from '@tokenward/schemas';
import type { Definition, Field, Place } from '../report.js';
import { withNotes } from './notes.js';
import { DEFINITIONS, draft, draftMember, draftObject, draftShared } from './types.js';
import { mergeObjects } from './unions.js';
import {
  type Drafting,
  type DraftSchema,
  isSpent,
  limitsOf,
  refuse,
  resolve,
  type Resolved,
  startWalk,
  type Walk,
} from './walk.js';

export interface DraftSchemas {
  input_schema: DraftSchema;
  output_schema: DraftSchema;
  input_files: string[];
  diagnostics: Diagnostic[];
}

/** Past this many values, a schema names a library's objects instead of writing each out at every use. */
const MOST_WRITTEN_OUT = 4096;

export function draftSchemas(definition: Definition, at: Place, drafting: Drafting): DraftSchemas {
  const { result } = definition;
  const [input, { schema, files }] = draftRoot(drafting, (walk) => draftInput(walk, definition, at));
  const [output, returned] = draftRoot(drafting, (walk) => draftResult(walk, result));
  return {
    input_schema: settle(input, schema, at, 'input'),
    output_schema: settle(output, returned, result.at, 'result'),
    input_files: files,
    diagnostics: [...input.diagnostics, ...output.diagnostics],
  };
}

function draftRoot<T>(drafting: Drafting, draftWith: (walk: Walk) => T): [Walk, T] {
  const first: Walk = { ...startWalk(drafting), mostValues: MOST_WRITTEN_OUT };
  const drafted = draftWith(first);
  if (drafting.format === 1 || first.values <= MOST_WRITTEN_OUT) return [first, drafted];
  const second: Walk = { ...startWalk(drafting), shared: [] };
  return [second, draftWith(second)];
}

function draftInput(walk: Walk, { parameters, rest }: Definition, at: Place) {
  const files: string[] = [];
  const schema = draftObject(walk, parameters, at, (field, place) => {
    const resolved = resolve(walk, field.type, place);
    if (!resolved || !isFile(walk, field, resolved)) return draftMember(walk, field, resolved, place);
    files.push(field.name);
    return withNotes(walk, { ...FILE_SCHEMA }, resolved);
  });
  if (rest !== undefined) schema.additionalProperties = draft(walk, resolve(walk, rest, at));
  draftShared(walk);
  return { schema, files };
}

/** A file that may be absent is often written as a file or null. It is then left out, and never null. */
function isFile(walk: Walk, { optional }: Field, { node, at }: Resolved): boolean {
  if (node.kind !== 'union' || !optional || node.options.length !== 2) return node.kind === 'file';
  const aside = startWalk(walk.drafting);
  const kinds = node.options.map((option) => resolve(aside, option, at)?.node.kind);
  return kinds.includes('file') && kinds.includes('null');
}

function draftResult(walk: Walk, { type, at }: Definition['result']): DraftSchema | undefined {
  walk.takesFiles = walk.drafting.format === 2;
  const resolved = resolve(walk, type, at);
  const schema = draft(walk, resolved);
  draftShared(walk);
  if (!resolved || resolved.node.kind === 'unsupported' || isSpent(walk)) return schema;
  if (resolved.node.kind === 'union' && walk.diagnostics.length > 0) return undefined;
  const root = asObject(walk, schema);
  if (root) walk.drafting.places.set(root, walk.drafting.places.get(schema) ?? at);
  else {
    const message = `an Action's result must be ${walk.drafting.wording.objectType}; make this type one of its fields`;
    refuse(walk, at, 'result_not_object', message);
  }
  return root;
}

/** A result's root is one object, written out. A wider one is safe there, since it only describes what comes back. */
function asObject(walk: Walk, schema: DraftSchema): DraftSchema | undefined {
  const { description, ...root } = inline(walk, schema);
  const described = description === undefined ? {} : { description };
  if (root.type === 'object') return { ...root, ...described };
  const anyObject: DraftSchema = { type: 'object', additionalProperties: {}, ...described };
  if (Object.keys(root).length === 0) return anyObject;
  const options = root.anyOf?.map((option) => inline(walk, option));
  if (!options?.every(({ type }) => type === 'object')) return undefined;
  const areClosed = options.every(({ additionalProperties }) => additionalProperties === false);
  return areClosed ? { ...mergeObjects(options), ...described } : anyObject;
}

function inline({ definitions }: Walk, { $ref, ...beside }: DraftSchema): DraftSchema {
  const definition = $ref && [...definitions.values()].find(({ name }) => DEFINITIONS + name === $ref);
  return definition ? { ...definition.schema, ...beside } : beside;
}

function settle(walk: Walk, schema: DraftSchema | undefined, at: Place, name: string): DraftSchema {
  const { schemaValues } = limitsOf(walk.drafting);
  if (walk.values > schemaValues) {
    const message = `the ${name} expands to more than ${schemaValues} schema values; use fewer or flatter types, or only the members that it needs`;
    refuse(walk, at, 'type_too_large', message);
  }
  if (schema?.type !== 'object' || walk.isTooDeep || isSpent(walk))
    return { type: 'object', properties: {}, required: [], additionalProperties: false };
  const definitions = [...walk.definitions.values()].map(({ name, schema }) => [name, schema]);
  return definitions.length > 0 ? Object.assign(schema, { $defs: Object.fromEntries(definitions) }) : schema;
}
