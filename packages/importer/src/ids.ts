import { createHash } from 'node:crypto';
import { MAX_ID_LENGTH } from '@tokenward/schemas';

const HASH_LENGTH = 6;

const hashOf = (text: string, length = HASH_LENGTH): string =>
  createHash('sha256').update(text).digest('hex').slice(0, length);

/** `getHTTPStatus`, `get_http_status` and `get/http status` all give `get-http-status`. It may be empty, or too long. */
export function dashed(name: string): string {
  return name
    .slice(0, 1024)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/([a-z0-9])(?=[A-Z])|([A-Z])(?=[A-Z](?!s(?![a-z]))[a-z])/g, '$&-')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
}

/** Any name in id form. One that is too long is cut, and ends in a hash of the whole. */
export function idOf(name: string, most = MAX_ID_LENGTH): string {
  const words = dashed(name) || hashOf(name);
  const id = /^\d/.test(words) ? `n${words}` : words;
  return id.length <= most ? id : suffixed(id, hashOf(name), most);
}

const suffixed = (id: string, suffix: string, most = MAX_ID_LENGTH): string =>
  `${id.slice(0, most - suffix.length - 1).replace(/-$/, '')}-${suffix}`;

/**
 * A distinct id for each item, whatever their order. Names that give the same id all get a hash of their `key`, which
 * must be distinct. So when a twin appears, no key or rule that named the old id comes to cover something else.
 */
export function uniqueIds<T>(
  items: readonly T[],
  nameOf: (item: T) => string,
  keyOf: (item: T) => string = nameOf,
): Map<T, string> {
  const plain = new Map(items.map((item) => [item, idOf(nameOf(item))]));
  const counts = new Map<string, number>();
  for (const id of plain.values()) counts.set(id, (counts.get(id) ?? 0) + 1);
  const taken = new Set(counts.keys());
  return new Map(
    [...plain].map(([item, id]) => {
      if (counts.get(id) === 1) return [item, id];
      let twin = suffixed(id, hashOf(keyOf(item)));
      while (taken.has(twin)) twin = suffixed(id, hashOf(`${twin}${taken.size}`, 2 * HASH_LENGTH));
      taken.add(twin);
      return [item, twin];
    }),
  );
}
