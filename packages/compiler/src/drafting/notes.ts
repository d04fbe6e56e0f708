import type { Format } from '@tokenward/contracts';
import type { Place } from '../report.js';
import { type DraftSchema, isSpent, refuse, type Resolved, spend, type Walk } from './walk.js';

type Bounds = Partial<Record<NonNullable<DraftSchema['type']>, string[]>>;

const STRING = ['minLength', 'maxLength', 'pattern'];
const NUMBER = ['minimum', 'maximum'];
const STRICTER = [...NUMBER, 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'];
const ARRAY = ['minItems', 'maxItems', 'uniqueItems'];

const BOUNDS: Record<Format, Bounds> = {
  1: { string: STRING, integer: NUMBER, number: NUMBER, array: ARRAY },
  2: { string: [...STRING, 'format'], integer: STRICTER, number: STRICTER, array: ARRAY },
};

/** Puts a type's description and bounds into its schema, and records where it is written. */
export function withNotes(walk: Walk, schema: DraftSchema, resolved: Resolved): DraftSchema {
  return withDescription(walk, withBounds(walk, schema, resolved), resolved);
}

export function withDescription(walk: Walk, schema: DraftSchema, resolved: Resolved): DraftSchema {
  for (const { at, notes } of resolved.notes) {
    // In format 2, the description nearest the use wins.
    let isDescribed = walk.drafting.format === 1 && 'description' in schema;
    for (const note of notes) {
      if (isSpent(walk)) break;
      if (typeof note !== 'string') {
        // A bound is counted where it is applied, which beside a `$ref` it is not.
        if (schema.$ref) spend(walk, null);
        continue;
      }
      spend(walk, note);
      if (isDescribed) invalid(walk, at, 'this type has two descriptions; keep one');
      else schema.description = note;
      isDescribed = true;
    }
  }
  walk.drafting.places.set(schema, resolved.notes.at(-1)?.at ?? resolved.at);
  return schema;
}

export function withBounds(walk: Walk, schema: DraftSchema, resolved: Resolved): DraftSchema {
  for (const { at, notes } of resolved.notes) {
    for (const note of notes) {
      if (isSpent(walk)) return schema;
      if (typeof note === 'string') continue;
      const bounds = Object.entries(note ?? {});
      if (bounds.length === 0) spend(walk, null);
      if (note === null)
        invalid(walk, at, 'a type takes only a description and bounds, such as `{"maxLength": 80}`');
      for (const [name, value] of bounds) if (!isSpent(walk)) bound(walk, schema, name, value, at);
    }
  }
  return schema;
}

/** On a union, a bound goes to each option that it fits. */
function bound(walk: Walk, schema: DraftSchema, name: string, value: unknown, at: Place): void {
  const boundsOf = ({ type }: DraftSchema) => (type && BOUNDS[walk.drafting.format][type]) ?? [];
  const options = schema.anyOf ?? [schema];
  const fitting = options.filter((option) => boundsOf(option).includes(name));
  options.forEach(() => spend(walk, value));
  if (value === null)
    return invalid(walk, at, `\`${name}\` must be a plain string, a boolean, or a finite number below 2^53`);
  for (const option of fitting) {
    option[name] = value;
    walk.drafting.places.set(option, at);
  }
  if (fitting.length > 0) return;
  const allowed = [...new Set(options.flatMap(boundsOf))];
  const type = schema.type ? `the type ${schema.type}` : 'this type';
  if (allowed.length === 0) invalid(walk, at, `${type} takes no bounds; remove them`);
  else invalid(walk, at, `\`${name}\` is not a bound of ${type}; use ${allowed.join(', ')}`);
}

function invalid(walk: Walk, at: Place, message: string): void {
  refuse(walk, at, 'invalid_annotation', message);
}
