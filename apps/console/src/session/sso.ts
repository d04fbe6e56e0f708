import { useQuery } from '@tanstack/react-query';
import type { Flow } from '@tokenward/api';
import { api, ok } from '../api/client';

export const SSO_CALLBACK_PATH = '/sso/callback';
/** Carries the provider's answer from its window to the tab that opened it, which has no handle on that window. */
export const SSO_CHANNEL = 'tokenward-sso';

const KEY = 'tokenward-sso';

/** What a tab keeps while it is away at the provider. */
export interface Departure extends Flow {
  page: string;
  invitation?: string;
}

/** The OpenID provider's host, if there is one. */
export function useSsoProvider(): string | undefined {
  const query = useQuery({ queryKey: ['sso'], queryFn: () => ok(api.GET('/v1/sso')) });
  return query.data?.provider ?? undefined;
}

export const answers = (query: string, { url }: Flow): boolean =>
  new URLSearchParams(query).get('state') === new URL(url).searchParams.get('state');

// Two slashes at the start would name another host.
export const thisPage = (): string =>
  location.pathname.replace(/^\/+/, '/') + location.search + location.hash;

/** With `anew`, the provider asks who it is even if someone is signed in there. */
export async function leaveForProvider(
  { page, invitation }: Omit<Departure, keyof Flow>,
  anew: boolean,
): Promise<void> {
  const flow = await ok(api.POST('/v1/sso/flows', { body: anew ? { prompt: 'login' } : {} }));
  sessionStorage.setItem(KEY, JSON.stringify({ ...flow, page, invitation } satisfies Departure));
  location.assign(flow.url);
}

/** The sign-in that this tab began, if `query` is the answer to it. */
export function departureFor(query: string): Departure | undefined {
  const departure = JSON.parse(sessionStorage.getItem(KEY) ?? 'null') as Departure | null;
  return departure && answers(query, departure) ? departure : undefined;
}

export const forgetDeparture = (): void => sessionStorage.removeItem(KEY);
