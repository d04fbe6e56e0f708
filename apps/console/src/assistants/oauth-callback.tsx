import { Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useTranslation } from 'react-i18next';
import { Redirect, useLocation } from 'wouter';
import { api, ok } from '../api/client';
import { AuthLayout } from '../session/auth-layout';
import { Loading, Problem } from '../ui/loaded';

export const CALLBACK_PATH = '/oauth/callback';
const RETURN_TO = 'tokenward-consent-return';

// The provider's query holds the code, so it leaves the address and the history before anything is shown.
const providerQuery = location.search;
if (location.pathname === CALLBACK_PATH) history.replaceState(null, '', CALLBACK_PATH);

/** A code is good once, so every rendering and every refetch shares one request. */
let completion: Promise<string> | undefined;

/** Repeats the provider's request with the bearer, and gives the page that it redirects to. */
async function complete(): Promise<string> {
  const request = api.GET(CALLBACK_PATH, { querySerializer: () => providerQuery, parseAs: 'text' });
  await ok(request);
  const { pathname, search } = new URL((await request).response.url);
  return pathname + search;
}

/** A problem does not say which Assistant it was about, so the tab remembers the page that it left. */
export function goToConsent(url: string): void {
  sessionStorage.setItem(RETURN_TO, location.pathname);
  location.assign(url);
}

/** Where a provider sends the person back. */
export function OAuthCallback() {
  const { t } = useTranslation();
  const [, navigate] = useLocation();
  const { data: next, error } = useQuery({
    queryKey: ['oauth-callback'],
    queryFn: () => (completion ??= complete()),
    retry: false,
  });
  if (next) return <Redirect to={next} replace />;
  return error ? (
    <AuthLayout title={t('connect.failed')}>
      <Problem error={error} />
      <Button onClick={() => navigate(sessionStorage.getItem(RETURN_TO) ?? '/', { replace: true })}>
        {t('common.continue')}
      </Button>
    </AuthLayout>
  ) : (
    <AuthLayout title={t('connect.title')}>
      <Loading />
    </AuthLayout>
  );
}
