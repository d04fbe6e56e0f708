import { oneLine, printJson, printTable, tableOf, tell } from '../terminal.js';
import { dataOf } from './api.js';
import type { ClientOptions } from './login.js';

const LARGEST_PAGE = 1000;

export interface ListOptions extends ClientOptions {
  limit?: number;
  cursor?: string;
}

interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

type ReadPage<Item> = (page: { limit: string; cursor?: string }) => Promise<{ data?: Page<Item> }>;
type Value = string | number | boolean | null | undefined | string[];
export type Columns<Item> = Record<string, (item: Item) => Value>;
export type Fields = Record<string, Value>;

const cellOf = (value: Value): string =>
  typeof value === 'boolean' ? (value ? 'yes' : 'no') : String(value ?? '') || '-';

/** Reads page after page, up to the limit. */
export async function collect<Item>(
  { limit = Infinity, cursor }: ListOptions,
  read: ReadPage<Item>,
): Promise<Page<Item>> {
  const items: Item[] = [];
  for (;;) {
    const size = Math.min(limit - items.length, LARGEST_PAGE);
    const page = await dataOf(read({ limit: String(size), cursor }));
    items.push(...page.items);
    if (page.next_cursor === null || page.items.length === 0 || items.length >= limit)
      return { items, next_cursor: page.next_cursor };
    cursor = page.next_cursor;
  }
}

export function printItems<Item>(items: Item[], columns: Columns<Item>): void {
  const cells = Object.values(columns);
  printTable([Object.keys(columns), ...items.map((item) => cells.map((of) => cellOf(of(item))))]);
}

export async function list<Item>(
  options: ListOptions,
  read: ReadPage<Item>,
  columns: Columns<Item>,
): Promise<void> {
  const page = await collect(options, read);
  if (options.json) return printJson(page);
  printItems(page.items, columns);
  if (page.next_cursor) tell(oneLine(`There are more. Go on with --cursor ${page.next_cursor}`));
}

/** A line for each field that has a value, and for each member of a list. */
export const linesOf = (fields: Fields): string[] =>
  tableOf(
    Object.entries(fields).flatMap(([name, value]) =>
      [value ?? []].flat().map((one, index) => [index === 0 ? `${name}:` : '', cellOf(one)]),
    ),
  );

export function show({ json }: ClientOptions, data: unknown, fields: Fields): void {
  if (json) printJson(data);
  else console.log(linesOf(fields).join('\n'));
}

/** A heading with its members under it, or nothing if there are none. */
export const section = (heading: string, members: string[]): string[] =>
  members.length > 0 ? [heading, ...members.map((member) => `  ${member}`)] : [];

/** The end of a command that changed something. */
export function report({ json }: ClientOptions, data: unknown, ...lines: string[]): void {
  if (json) printJson(data);
  else tell(...lines.map(oneLine));
}

/** The same, for something that is shown only once: without --json it is alone on stdout. */
export function reveal(options: ClientOptions, data: unknown, words: string, secret: string): void {
  report(options, data, words);
  if (!options.json) console.log(oneLine(secret));
}
