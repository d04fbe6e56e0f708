import type { Diagnostic } from '@tokenward/contracts';
import { FILE_SCHEMA } from '@tokenward/schemas';
import type { Definition, Field, Place } from '../report.js';
import { withNotes } from './notes.js';
import { DEFINITIONS, draft, draftMember, draftObject } from './types.js';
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

export function draftSchemas(
  { parameters, rest, result }: Definition,
  at: Place,
  drafting: Drafting,
): DraftSchemas {
  const diagnostics: Diagnostic[] = [];
  const input_files: string[] = [];

  const input = startWalk(drafting, diagnostics);
  const input_schema = draftObject(input, parameters, at, (field, place) => {
    const resolved = resolve(input, field.type, place);
    if (!resolved || !isFile(input, field, resolved)) return draftMember(input, field, resolved, place);
    input_files.push(field.name);
    return withNotes(input, { ...FILE_SCHEMA }, resolved);
  });

  if (rest !== undefined) input_schema.additionalProperties = draft(input, resolve(input, rest, at));

  const output: Walk = { ...startWalk(drafting, diagnostics), takesFiles: drafting.format === 2 };
  const output_schema = draftResult(output, result);

  return {
    input_schema: settle(input, input_schema, at, 'input'),
    output_schema: settle(output, output_schema, result.at, 'result'),
    input_files,
    diagnostics,
  };
}

/** A file that may be absent is often written as a file or null. It is then left out, and never null. */
function isFile(walk: Walk, { optional }: Field, { node, at }: Resolved): boolean {
  if (node.kind !== 'union' || !optional || node.options.length !== 2) return node.kind === 'file';
  const aside = startWalk(walk.drafting, []);
  const kinds = node.options.map((option) => resolve(aside, option, at)?.node.kind);
  return kinds.includes('file') && kinds.includes('null');
}

function draftResult(walk: Walk, { type, at }: Definition['result']): DraftSchema | undefined {
  const faults = walk.diagnostics.length;
  const resolved = resolve(walk, type, at);
  const schema = draft(walk, resolved);
  if (!resolved || resolved.node.kind === 'unsupported' || isSpent(walk)) return schema;
  if (resolved.node.kind === 'union' && walk.diagnostics.length > faults) return undefined;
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
