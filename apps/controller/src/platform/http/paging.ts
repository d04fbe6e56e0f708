import { closed } from '@tokenward/schemas';
import Type, { type Static, type TObject, type TOptional, type TSchema, type TString } from 'typebox';
import { nullable } from './common.schema.js';

// A cursor is the sort key of a page's last item, so no item is lost or repeated when others come and go.

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

export const Limit = Type.Optional(
  Type.String({
    description: '1 to 1000.',
    pattern: '^([1-9]\\d{0,2}|1000)$',
    'x-expected': 'a whole number from 1 to 1000',
  }),
);

export const PageQuery = closed({
  cursor: Type.Optional(
    Type.String({ maxLength: 2048, pattern: '^[\\w-]+$', 'x-expected': 'the next_cursor of a page' }),
  ),
  limit: Limit,
});
export type PageQuery = Static<typeof PageQuery>;

/** A list's `q`. */
export function searchText(description: string): TOptional<TString> {
  return Type.Optional(
    Type.String({ description, maxLength: 200, pattern: '^\\P{Cc}*$', 'x-expected': 'one line of text' }),
  );
}

export const SearchQuery = closed({
  ...PageQuery.properties,
  q: searchText('Text in a name or an email address.'),
});
export type SearchQuery = Static<typeof SearchQuery>;

/** The part of a route's declaration that every list has. */
export function listOf(item: TSchema, query: TObject = PageQuery) {
  return { query, reply: Type.Object({ items: Type.Array(item), next_cursor: nullable(Type.String()) }) };
}

/** For a list that grows with use. It reads one row more than the page holds, to learn whether there is another. */
export async function page<Item>(
  limit: string | undefined,
  read: (take: number) => Promise<Item[]>,
  cursorOf: (item: Item) => string,
): Promise<Page<Item>> {
  const size = Number(limit ?? 100);
  return cut(await read(size + 1), size, cursorOf);
}

/** For a list that is short enough to read whole, and comes whole unless a `limit` is given. */
export function pageOf<Item>(
  items: Item[],
  { cursor, limit }: PageQuery,
  keyOf: (item: Item) => string,
  order: 'ascending' | 'descending' = 'ascending',
): Page<Item> {
  const follows = (key: string, other: string): boolean =>
    order === 'ascending' ? key > other : key < other;
  const after = cursor && Buffer.from(cursor, 'base64url').toString();
  const rest = items
    .filter((item) => !after || follows(keyOf(item), after))
    .sort((a, b) => (follows(keyOf(a), keyOf(b)) ? 1 : -1));
  return cut(rest, Number(limit ?? Infinity), (item) => Buffer.from(keyOf(item)).toString('base64url'));
}

/** For a list that comes whole unless a `limit` is given, and may be long. `read` gives what follows a key, in order. */
export async function pageBy<Item>(
  { cursor, limit }: PageQuery,
  read: (after: string | undefined, take: number | undefined) => Promise<Item[]>,
  keyOf: (item: Item) => string,
): Promise<Page<Item>> {
  const after = cursor && Buffer.from(cursor, 'base64url').toString().replaceAll('\0', ' ');
  const rows = await read(after, limit ? Number(limit) + 1 : undefined);
  return cut(rows, Number(limit ?? Infinity), (item) => Buffer.from(keyOf(item)).toString('base64url'));
}

function cut<Item>(rows: Item[], size: number, cursorOf: (item: Item) => string): Page<Item> {
  const last = rows.length > size ? rows[size - 1] : undefined;
  return { items: rows.slice(0, size), next_cursor: last === undefined ? null : cursorOf(last) };
}
