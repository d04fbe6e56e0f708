import type { StandInReply } from '../exchange.js';
import type { DnsRecord, Zone } from './account.js';
import { ApiError, success } from './envelope.js';

type Read<Item> = (item: Item) => string;
type Filter<Item> = (item: Item, wanted: string) => boolean;

interface Listing<Item> {
  filters: Map<string, Filter<Item>>;
  orders: Map<string, Read<Item>>;
  perPage: { min: number; max: number; default: number };
}

const equals =
  <Item>(read: Read<Item>): Filter<Item> =>
  (item, wanted) =>
    read(item).toLowerCase() === wanted;

function textFilters(field: 'name' | 'content' | 'comment'): [string, Filter<DnsRecord>][] {
  const read = (record: DnsRecord) => record[field]?.toLowerCase() ?? '';
  return [
    [field, equals(read)],
    [`${field}.exact`, equals(read)],
    [`${field}.contains`, (record, wanted) => read(record).includes(wanted)],
    [`${field}.startswith`, (record, wanted) => read(record).startsWith(wanted)],
    [`${field}.endswith`, (record, wanted) => read(record).endsWith(wanted)],
  ];
}

const ZONE_FIELDS = new Map<string, Read<Zone>>([
  ['name', (zone) => zone.name],
  ['status', (zone) => zone.status],
  ['type', (zone) => zone.type],
  ['account.id', (zone) => zone.account.id],
  ['account.name', (zone) => zone.account.name],
]);

export const ZONES: Listing<Zone> = {
  filters: new Map([...ZONE_FIELDS].map(([name, read]) => [name, equals(read)])),
  orders: ZONE_FIELDS,
  perPage: { min: 5, max: 50, default: 20 },
};

export const RECORDS: Listing<DnsRecord> = {
  filters: new Map<string, Filter<DnsRecord>>([
    ...textFilters('name'),
    ...textFilters('content'),
    ...textFilters('comment'),
    ['type', equals((record) => record.type)],
    ['proxied', equals((record) => String(record.proxied))],
    [
      'search',
      ({ name, content, comment }, wanted) =>
        [name, content, comment].some((text) => text?.toLowerCase().includes(wanted)),
    ],
  ]),
  orders: new Map(
    (['type', 'name', 'content', 'ttl', 'proxied'] as const).map((field) => [
      field,
      (record) => String(record[field]),
    ]),
  ),
  perPage: { min: 1, max: 5_000_000, default: 100 },
};

/** Filters, orders and pages `items`. Parameters that it does not know are ignored. */
export function list<Item>(
  items: Item[],
  { filters, orders, perPage }: Listing<Item>,
  query: URLSearchParams,
  show: (item: Item) => unknown = (item) => item,
): StandInReply {
  const tests = [...query].flatMap(([name, value]) => {
    const filter = filters.get(name);
    return filter ? [(item: Item) => filter(item, value.toLowerCase())] : [];
  });
  const any = choice(query, 'match', ['all', 'any']) === 'any' && tests.length > 0;
  const found = items.filter((item) =>
    any ? tests.some((test) => test(item)) : tests.every((test) => test(item)),
  );

  const order = orders.get(choice(query, 'order', [...orders.keys()]));
  if (order) found.sort((a, b) => order(a).localeCompare(order(b), 'en', { numeric: true }));
  if (choice(query, 'direction', ['asc', 'desc']) === 'desc') found.reverse();

  const page = integer(query, 'page', { min: 1, max: Number.MAX_SAFE_INTEGER, default: 1 });
  const size = integer(query, 'per_page', perPage);
  const result = found.slice((page - 1) * size, page * size).map(show);
  return success(result, {
    page,
    per_page: size,
    count: result.length,
    total_count: found.length,
    total_pages: Math.ceil(found.length / size),
  });
}

function choice(query: URLSearchParams, name: string, allowed: string[]): string {
  const value = query.get(name);
  if (value === null || allowed.includes(value)) return value ?? '';
  throw new ApiError('badQuery', `${name} must be one of ${allowed.join(', ')}.`);
}

function integer(
  query: URLSearchParams,
  name: string,
  range: { min: number; max: number; default: number },
): number {
  const value = Number(query.get(name) ?? range.default);
  if (Number.isInteger(value) && value >= range.min && value <= range.max) return value;
  throw new ApiError('badQuery', `${name} must be a whole number from ${range.min} to ${range.max}.`);
}
