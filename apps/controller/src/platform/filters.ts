import { Problem } from '@tokenward/service';
import type { Row } from './by-time.js';
import { UUID } from './http/common.schema.js';

/** The condition for a list's `since` and `until`. */
export function between(since?: string, until?: string): { gte?: Date; lt?: Date } {
  const [gte, lt] = [since, until].map((time) => (time ? new Date(time) : undefined));
  if ([gte, lt].some((time) => time && Number.isNaN(Number(time))))
    throw new Problem('invalid_request', 'since and until must be times that exist.');
  return { gte, lt };
}

/** The condition for a list's `q`, in which no character is a wildcard. */
export function containing(text?: string): { contains?: string; mode: 'insensitive' } {
  return { contains: text?.trim().replace(/[\\%_]/g, '\\$&'), mode: 'insensitive' };
}

/** Reads the sort key of such a list, in which the time and the id are joined. */
export function timeAndId(key: string | undefined): Row | undefined {
  if (!key) return undefined;
  const [created_at, id] = [new Date(key.slice(0, -36)), key.slice(-36)];
  if (!/^\d{4}-/.test(key) || Number.isNaN(Number(created_at)) || !UUID.test(id))
    throw new Problem('invalid_request', 'cursor must be the next_cursor of a page.', { pointer: '/cursor' });
  return { created_at, id };
}
