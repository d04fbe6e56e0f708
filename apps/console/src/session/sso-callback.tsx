import { Anchor } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Link, useLocation } from 'wouter';
import { api, ApiError, ok } from '../api/client';
import { Form } from '../ui/form';
import { Loading, Problem } from '../ui/loaded';
import { AuthLayout } from './auth-layout';
import { challengeOf, FactorPrompt, type Proof } from './second-factor';
import { type Departure, departureFor, forgetDeparture, leaveForProvider, SSO_CHANNEL } from './sso';
import { setSessionToken } from './token';

/** Where the provider sends the browser back to. */
export function SsoCallback() {
  const [query] = useState(location.search);
  const [departure] = useState(() => departureFor(query));
  return departure ? <Arrival departure={departure} query={query} /> : <HandOver query={query} />;
}

function Arrival({ departure, query }: { departure: Departure; query: string }) {
  const { t } = useTranslation();
  const [, navigate] = useLocation();
  const { secret, invitation, page } = departure;

  async function signIn({ code, assertion }: Proof) {
    const body = { secret, query, invitation, code, assertion };
    const { token, workspace } = await ok(api.POST('/v1/sso/sessions', { body }));
    forgetDeparture();
    setSessionToken(token);
    navigate(workspace ? `/w/${workspace}` : page, { replace: true });
  }

  const { mutate, error } = useMutation({ mutationFn: () => signIn({}) });
  const sent = useRef(false);
  useEffect(() => {
    if (!sent.current) mutate();
    sent.current = true;
  }, [mutate]);

  const challenge = challengeOf(error);
  const isMember = error instanceof ApiError && error.code === 'already_exists';
  return (
    <AuthLayout title={t('session.signInTitle')} lead={isMember ? t('session.alreadyIn') : undefined}>
      {!error && <Loading />}
      {challenge && <FactorPrompt submit={t('session.signIn')} first={challenge} send={signIn} />}
      {!challenge && !isMember && <Problem error={error} />}
      {error && !challenge && (
        <Form submit={t('sso.another')} onSubmit={() => leaveForProvider(departure, true)} />
      )}
      {error && (
        <Anchor component={Link} to={isMember ? '/' : page} size="sm" ta="center">
          {t('common.back')}
        </Anchor>
      )}
    </AuthLayout>
  );
}

/** This window was opened by another tab, which holds the flow's secret. */
function HandOver({ query }: { query: string }) {
  const { t } = useTranslation();
  useEffect(() => {
    history.replaceState(null, '', location.pathname);
    // A first sign-in never comes this way, unless somebody else began it.
    const state = new URLSearchParams(query).get('state');
    if (state) void api.POST('/v1/sso/flows/abandonment', { body: { state } }).catch(() => undefined);
    const channel = new BroadcastChannel(SSO_CHANNEL);
    channel.onmessage = ({ data }) => data.taken === query && close();
    channel.postMessage({ query });
    return () => channel.close();
  }, [query]);
  return (
    <AuthLayout title="Tokenward" lead={t('sso.goBack')}>
      <Anchor component={Link} to="/" size="sm" ta="center">
        {t('session.openConsole')}
      </Anchor>
    </AuthLayout>
  );
}
