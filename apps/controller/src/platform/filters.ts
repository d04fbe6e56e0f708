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

interface Row {
  created_at: Date;
  id: string;
}

/** The condition and the order for a list that goes by time and then by id, from the row after `last`. */
export function byTime(direction: 'asc' | 'desc', last: Row | undefined) {
  const [from, upTo] = direction === 'asc' ? ['gte', 'lte'] : ['lte', 'gte'];
  // A range with an exception can be read from an index, which an OR of two cases cannot.
  const rest = last
    ? {
        created_at: { [from]: last.created_at },
        NOT: { created_at: last.created_at, id: { [upTo]: last.id } },
      }
    : {};
  return { rest, orderBy: [{ created_at: direction }, { id: direction }] };
}

/** Reads the sort key of such a list, in which the time and the id are joined. */
export function timeAndId(key: string | undefined): Row | undefined {
  if (!key) return undefined;
  const [created_at, id] = [new Date(key.slice(0, -36)), key.slice(-36)];
  if (!/^\d{4}-/.test(key) || Number.isNaN(Number(created_at)) || !UUID.test(id))
    throw new Problem('invalid_request', 'cursor must be the next_cursor of a page.', { pointer: '/cursor' });
  return { created_at, id };
}
