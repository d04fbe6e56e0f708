import Type, { type TSchema } from 'typebox';
import { nullable } from './common.schema.js';

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

export function listOf<S extends TSchema>(item: S) {
  return Type.Object({ items: Type.Array(item), next_cursor: nullable(Type.String()) });
}

export const Limit = Type.Optional(
  Type.String({ description: '1 to 1000; 100 by default.', pattern: '^([1-9]\\d{0,2}|1000)$' }),
);

export function whole<Item>(items: Item[]): Page<Item> {
  return { items, next_cursor: null };
}

/** Reads one row more than the page holds, to learn whether there is another page. */
export async function page<Item>(
  limit: string | undefined,
  read: (take: number) => Promise<Item[]>,
  cursorOf: (item: Item) => string,
): Promise<Page<Item>> {
  const size = Number(limit ?? 100);
  const rows = await read(size + 1);
  const last = rows.length > size ? rows[size - 1] : undefined;
  return { items: rows.slice(0, size), next_cursor: last === undefined ? null : cursorOf(last) };
}
