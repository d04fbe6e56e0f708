import type { Write } from '@tokenward/api';

/** They say how a request is written, and not what it does. The raw request has them. */
const ROUTINE_HEADERS = ['accept', 'content-type', 'user-agent', 'idempotency-key', 'x-github-api-version'];
const MOST_OF_A_DELETED = 8;

export interface Field {
  name: string;
  /** What is sent. A field that lacks it is of a resource that is deleted. */
  now?: unknown;
  was?: unknown;
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Only a body that the server has found to have one reading is taken apart. */
export function membersOf({ json, body }: Write): Record<string, unknown> | undefined {
  const value: unknown = json ? JSON.parse(body ?? '') : undefined;
  return isObject(value) ? value : undefined;
}

/** Everything that a write sends beside its method and path, with the present values. */
export function fieldsOf(write: Write): Field[] {
  const { method, url, headers, body, before } = write;
  const present = new Map(Object.entries(isObject(before) ? before : {}));
  const members = membersOf(write);
  const deleted = [...present].filter(
    ([name, value]) => name !== 'id' && (typeof value === 'string' ? value : typeof value === 'number'),
  );
  return [
    ...[...new URL(url).searchParams].map(([name, now]) => ({ name: `?${name}`, now })),
    ...Object.entries(headers).flatMap(([name, now]) =>
      ROUTINE_HEADERS.includes(name) ? [] : { name: `${name}:`, now },
    ),
    ...Object.entries(members ?? {}).map(([name, now]) => ({ name, now, was: present.get(name) })),
    ...(body !== undefined && !members ? [{ name: 'body', now: body }] : []),
    ...(method === 'DELETE' ? deleted.slice(0, MOST_OF_A_DELETED).map(([name, was]) => ({ name, was })) : []),
  ];
}

/** Writes that differ only in their values and in the end of their path, in the order of the first of each. */
export function groupsOf(writes: Write[]): Write[][] {
  const groups = new Map<string, Write[]>();
  for (const write of writes) {
    const { origin, pathname } = new URL(write.url);
    const names = fieldsOf(write).flatMap((field) => ('now' in field ? field.name : []));
    // A POST's last segment says what it does, and any other's which resource it is.
    const path =
      write.method === 'POST' ? pathname.replace(/\/\d+(?=\/|$)/g, '/#') : pathname.replace(/[^/]*$/, '');
    const key = JSON.stringify([
      write.method,
      origin,
      path,
      write.sentence.template,
      write.state,
      names.sort(),
    ]);
    const group = groups.get(key) ?? [];
    group.push(write);
    groups.set(key, group);
  }
  return [...groups.values()];
}

/** For each field of a group, how often each value is there, as JSON. The rarest come first: they are what a glance would miss. */
export function valuesIn(writes: Write[]): [name: string, values: [json: string, count: number][]][] {
  const fields = new Map<string, Map<string, number>>();
  for (const write of writes) {
    const named = Object.entries(write.sentence.values).map(([name, now]) => ({ name, now }));
    const values = new Map(
      [...named, ...fieldsOf(write)].map((field) => [field.name, 'now' in field ? field.now : field.was]),
    );
    for (const [name, value] of values) {
      const [counts, json] = [fields.get(name) ?? new Map<string, number>(), JSON.stringify(value)];
      fields.set(name, counts.set(json, (counts.get(json) ?? 0) + 1));
    }
  }
  return [...fields].map(([name, counts]) => [name, [...counts].sort(([, a], [, b]) => a - b)]);
}
