import type { Ajv, SchemaValidateFunction } from 'ajv';
import { canonicalJson } from './canonical.js';

const uniqueItems: SchemaValidateFunction = (wanted: boolean, items: unknown[]) => {
  if (!wanted) return true;
  const seen = new Map<string, number>();
  for (const [index, value] of items.entries()) {
    const key = canonicalJson(value);
    const first = seen.get(key);
    if (first !== undefined) {
      const params = { index, item: typeof value === 'string' ? value : key };
      uniqueItems.errors = [
        {
          keyword: 'uniqueItems',
          params,
          message: `must not repeat an item (${first} and ${index} are equal)`,
        },
      ];
      return false;
    }
    seen.set(key, index);
  }
  return true;
};

/** Ajv's own `uniqueItems` compares every pair of objects, and overlooks a repeated "__proto__". */
export function withLinearUniqueItems<A extends Pick<Ajv, 'removeKeyword'>>(ajv: A): A {
  ajv
    .removeKeyword('uniqueItems')
    .addKeyword({ keyword: 'uniqueItems', type: 'array', validate: uniqueItems });
  return ajv;
}
