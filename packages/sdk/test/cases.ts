// Both kits, and Team's own code, are tested against the same cases.
import { readFileSync } from 'node:fs';

const read = (name: string) => JSON.parse(readFileSync(new URL(name, import.meta.url), 'utf8'));

type Target = [method: string, url: string, json?: unknown];

const { reads, ...byAccess } = read('access.json');
export const READS: { method: 'POST'; host: string; path: string }[] = reads;
export const ACCESS_CASES = Object.entries<Target[]>(byAccess).flatMap(([access, targets]) =>
  targets.map(([method, url, json]) => ({
    access,
    frame: {
      type: 'fetch' as const,
      method,
      url,
      headers: [['content-type', 'application/json']] as [string, string][],
      body: json === undefined ? undefined : Buffer.from(JSON.stringify(json)).toString('base64'),
    },
  })),
);

/** Each call is answered `{ "id": 7 }`, and `{id}` is the id in the latest reply. A plan that is not complete ends in `…`. */
export const PLAN_CASES: { name: string; calls?: number; steps: string[]; plans: string[][] }[] =
  read('plans.json');

export const ORIGIN = 'https://notes.example.com';

export function callIn(step: string, id: unknown, random = '') {
  const [method, path, body] = step.split(' ') as ['GET', string, string?];
  return {
    method,
    url: ORIGIN + path.replace('{id}', String(id)),
    body: body?.replace('{id}', JSON.stringify({ id })).replace('{random}', random),
  };
}

export function summary(writes: { method: string; url: string }[], complete: boolean): string[] {
  return [
    ...writes.map(({ method, url }) => `${method} ${url.slice(ORIGIN.length)}`),
    ...(complete ? [] : ['…']),
  ];
}
