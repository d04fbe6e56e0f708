import {
  definitionOf,
  isReference,
  isUnion,
  type ObjectSchema,
  type ValueSchema,
} from '@tokenward/contracts';
import { canonicalJson } from './canonical.js';
import type { SchemaRules } from './schema-subset.js';
import { WorkExceeded } from './work.js';

/** A schema, and the root that holds its definitions. */
type Rooted = [ValueSchema, ObjectSchema];

/** Whether two admitted schemas say the same, whatever their definitions are called. In format 2 descriptions may differ. */
export function isSameType(
  [left, leftRoot]: Rooted,
  [right, rightRoot]: Rooted,
  { format, work }: SchemaRules,
): boolean {
  const ignored = { $defs: undefined, ...(format === 2 && { description: undefined }) };
  const met = new Map<ValueSchema, Set<ValueSchema>>();
  const pairs: [ValueSchema, ValueSchema][] = [[left, right]];
  try {
    for (const [a, b] of pairs) {
      // A pair that comes again is on a cycle, which is the same if all else is.
      if (met.get(a)?.has(b)) continue;
      met.set(a, (met.get(a) ?? new Set<ValueSchema>()).add(b));
      const [ours, theirs] = [split(opened(a, leftRoot)), split(opened(b, rightRoot))];
      const text = canonicalJson({ ...ours.keywords, ...ignored, default: a.default });
      const other = canonicalJson({ ...theirs.keywords, ...ignored, default: b.default });
      work.charge(text.length + other.length + ours.inner.length);
      if (text !== other) return false;
      for (const [index, inner] of ours.inner.entries()) pairs.push([inner, theirs.inner[index] ?? {}]);
    }
    return true;
  } catch (error) {
    if (error instanceof WorkExceeded) return false;
    throw error;
  }
}

function opened(schema: ValueSchema, root: ObjectSchema): ValueSchema {
  const definition = isReference(schema) && definitionOf(schema, root.$defs);
  return definition ? opened(definition, root) : schema;
}

/** The schemas within one, in a fixed order, and its keywords with only a mark in their places. */
function split(schema: ValueSchema): { keywords: object; inner: ValueSchema[] } {
  if (isUnion(schema)) return { keywords: { ...schema, anyOf: schema.anyOf.length }, inner: schema.anyOf };
  if (schema.type === 'array') {
    const { prefixItems = [], items } = schema;
    const keywords = { ...schema, prefixItems: prefixItems.length, items: Boolean(items) };
    return { keywords, inner: items ? [...prefixItems, items] : prefixItems };
  }
  if (schema.type !== 'object') return { keywords: schema, inner: [] };
  const { properties = {}, additionalProperties: others } = schema;
  const members = Object.entries(properties).sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    keywords: { ...schema, properties: members.map(([name]) => name), additionalProperties: Boolean(others) },
    inner: [...members.map(([, member]) => member), ...(others ? [others] : [])],
  };
}
