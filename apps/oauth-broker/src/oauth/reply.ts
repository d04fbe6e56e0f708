import type { OAuthEntry } from '@tokenward/catalog';

/** A reply from an OAuth endpoint as RFC 6749 would have it, which is the only form that oauth4webapi reads. */
export async function standardReply(entry: OAuthEntry, response: Response): Promise<Response> {
  const sent: unknown = await response
    .clone()
    .json()
    .catch(() => undefined);
  if (typeof sent !== 'object' || sent === null) return response;

  // Nobody signs in here, so an ID token is neither checked nor kept.
  const body = new Map<string, unknown>(
    Object.entries(sent).filter(([name, value]) => name !== 'id_token' && value !== null),
  );
  const meaning = Object.entries(entry.error_codes ?? {}).find(([code]) => code === body.get('error'));
  if (meaning) body.set('error', meaning[1]);
  if (entry.token_types?.includes(String(body.get('token_type')).toLowerCase()))
    body.set('token_type', 'bearer');

  const failed = entry.errors_with_200 && response.status === 200 && body.has('error');
  return new Response(JSON.stringify(Object.fromEntries(body)), {
    status: failed ? 400 : response.status,
    headers: response.headers,
  });
}
