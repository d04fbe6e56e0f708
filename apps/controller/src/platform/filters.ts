import { Problem } from '@tokenward/service';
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

/** Reads the sort key of a list that goes by time and then by id, in which the two are joined. */
export function timeAndId(key: string): { at: Date; id: string } {
  const [at, id] = [new Date(key.slice(0, -36)), key.slice(-36)];
  if (!/^\d{4}-/.test(key) || Number.isNaN(Number(at)) || !UUID.test(id))
    throw new Problem('invalid_request', 'cursor must be the next_cursor of a page.', { pointer: '/cursor' });
  return { at, id };
}
