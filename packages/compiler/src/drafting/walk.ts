import { CONTRACT_LIMITS, LIMITS, type Diagnostic, type Format } from '@tokenward/contracts';
import type { Note, Place, TypeNode, Wording } from '../report.js';

/** Holds the bounds as the creator gave them: admission judges their values. */
export type DraftSchema = {
  type?: 'string' | 'integer' | 'number' | 'boolean' | 'null' | 'array' | 'object';
  enum?: unknown[];
  anyOf?: DraftSchema[];
  $ref?: string;
  properties?: Record<string, DraftSchema>;
  required?: string[];
} & Record<string, unknown>;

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

/** The drafting of one input or one result. */
export interface Walk {
  drafting: Drafting;
  diagnostics: Diagnostic[];
  /** The containers being expanded, outermost first. */
  open: Resolved[];
  /** The types that contain themselves, by their key. A schema is absent while it is being drafted. */
  definitions: Map<string, { name: string; schema?: DraftSchema }>;
  /** How often each name has been given to a definition. */
  names: Map<string, number>;
  /** Present if each of a library's objects goes into `$defs`: those that have been referred to, in order. */
  shared?: Resolved[];
  values: number;
  mostValues: number;
  /** The members that lead here from the last one that the creator wrote, as in a library's type. */
  unplaced: string[];
  isTooDeep?: true;
  takesFiles?: boolean;
}

export interface Resolved {
  node: Exclude<TypeNode, { kind: 'alias' }>;
  at: Place;
  /** Innermost first. */
  notes: { at: Place; notes: Note[] }[];
  name: string | undefined;
  /** The same for two uses that differ in their descriptions only. */
  key: string;
}

const MAX_ALIASES = 64;

export const limitsOf = ({ format }: Drafting) => CONTRACT_LIMITS[format];

export function startWalk(drafting: Drafting): Walk {
  return {
    drafting,
    diagnostics: [],
    open: [],
    definitions: new Map(),
    names: new Map(),
    values: 0,
    mostValues: limitsOf(drafting).schemaValues,
    unplaced: [],
  };
}

export function isOverBudget(drafting: Drafting): boolean {
  return drafting.bytes > limitsOf(drafting).bytes;
}

export function isSpent({ values, mostValues, drafting }: Walk): boolean {
  return values > mostValues || isOverBudget(drafting);
}

/** Counts one JSON value of the schema. Admission counts exactly; this only stops the expansion early. */
export function spend(walk: Walk, value: unknown): void {
  walk.values += 1;
  // Every value has a key or a separator too. Without them, format 2's budget would allow millions.
  const around = walk.drafting.format === 2 ? 3 : 0;
  walk.drafting.bytes += around + (typeof value === 'string' ? value.length : 1);
}

export function refuse(walk: Walk, at: Place, code: string, message: string): undefined {
  walk.diagnostics.push({ ...at, code, message });
}

export function refuseRecursion(walk: Walk, at: Place): undefined {
  const message =
    walk.drafting.format === 1
      ? 'this type contains itself; use a flat list, with ids for the links, or set `spec = 2`'
      : 'this type is defined as itself; let it contain itself only inside an object or a list';
  return refuse(walk, at, 'recursive_type', message);
}

/** What is under the aliases, with all that they say of it. */
export function resolve(walk: Walk, index: number, use: Place): Resolved | undefined {
  const { types, format } = walk.drafting;
  const { schemaDepth } = LIMITS;
  const aliases = new Set<TypeNode>();
  const notes: Resolved['notes'] = [];
  let [at, key] = [use, ''];
  let name: string | undefined;
  for (let node = types[index]; node; node = types[index]) {
    if (aliases.has(node) || (format === 1 && walk.open.some((open) => open.node === node)))
      return refuseRecursion(walk, at);
    at = node.at ?? at;
    if (aliases.size > MAX_ALIASES || walk.open.length >= schemaDepth) {
      walk.isTooDeep = true;
      const message = `types nest more than ${schemaDepth} levels deep here; flatten them`;
      return refuse(walk, at, 'type_too_deep', message);
    }
    if ('name' in node) name = node.name ?? name;
    if (node.kind !== 'alias') return { node, at, notes, name, key: `${key}${index}` };
    aliases.add(node);
    if (node.notes.length > 0) notes.unshift({ at, notes: node.notes });
    if (node.notes.length > 1 || typeof node.notes[0] === 'object') key += `${index} `;
    index = node.type;
  }
  return refuse(walk, at, 'invalid_report', 'this type is missing from what the sandbox reported');
}
