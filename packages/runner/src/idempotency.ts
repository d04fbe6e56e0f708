import type { Idempotency } from '@tokenward/contracts';
import type { PlannedCall } from '@tokenward/egress';

/** Whether a write goes to the declared host with exactly the operation's id as its key, so that a repeat is harmless. */
export function carriesKey(
  call: Pick<PlannedCall, 'url' | 'headers' | 'body'>,
  idempotency: Idempotency | undefined,
  operationId: string,
): boolean {
  if (call.url.hostname !== idempotency?.provider) return false;
  const values = valuesOf(call, idempotency.key);
  return values.length === 1 && values[0] === operationId;
}

function valuesOf(
  { url, headers, body }: Parameters<typeof carriesKey>[0],
  { location, name }: Idempotency['key'],
): unknown[] {
  const header = (wanted: string): string[] =>
    headers.flatMap(([key, value]) => (key.toLowerCase() === wanted ? [value] : []));
  if (location === 'header') return header(name.toLowerCase());
  if (location === 'query') return url.searchParams.getAll(name);
  const text = body?.toString() ?? '';
  if (header('content-type')[0]?.startsWith('application/x-www-form-urlencoded'))
    return new URLSearchParams(text).getAll(name);
  try {
    return [JSON.parse(text)[name]];
  } catch {
    return [];
  }
}
