export interface Row {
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
