import type { Json } from '@tokenward/contracts';

export function pointerPath(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((token) => token.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** A record's own member, never one that every object inherits, such as `constructor`. */
export function own<T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** The value at an RFC 6901 pointer. */
export function resolvePointer(value: Json, pointer: string): Json | undefined {
  if (/^[^/]|~(?![01])/.test(pointer)) return undefined;
  return pointerPath(pointer).reduce<Json | undefined>((parent, key) => {
    if (Array.isArray(parent)) return /^(0|[1-9]\d*)$/.test(key) ? parent[Number(key)] : undefined;
    return typeof parent === 'object' && parent !== null ? own(parent, key) : undefined;
  }, value);
}
