import { Anchor, Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useTranslation } from 'react-i18next';
import { Link, useLocation } from 'wouter';
import { useLocationProperty } from 'wouter/use-browser-location';
import { api, ApiError, ok } from '../api/client';
import { type Fields, Password } from '../ui/form';
import { Loaded, Refusal } from '../ui/loaded';
import { AuthLayout } from './auth-layout';
import { type Proof, SecondFactorForm } from './second-factor';
import { credentialsOf, Email } from './sign-in';
import { SsoButton } from './sso-button';
import { sessionToken, setSessionToken } from './token';

async function isOpen(token: string): Promise<boolean> {
  const request = api.POST('/v1/invitations/check', { body: { token } });
  if (['not_found', 'invalid_request'].includes((await request).error?.code ?? '')) return false;
  await ok(request);
  return true;
}

/** The first owner's set-up link, and every later invitation. */
export function Invitation() {
  const { t } = useTranslation();
  const [, navigate] = useLocation();
  const token = useLocationProperty(() => location.hash.slice(1));
  const open = useQuery({ queryKey: ['invitation', token], queryFn: () => isOpen(token) });
  const onward = t(sessionToken() ? 'session.openConsole' : 'session.signIn');

  async function accept(fields: Fields, proof: Proof) {
    const body = { token, ...credentialsOf(fields, proof) };
    const joined = await ok(api.POST('/v1/invitations/acceptance', { body })).catch((error: unknown) => {
      const isMember = error instanceof ApiError && error.code === 'already_exists';
      throw isMember ? new Refusal(t('session.alreadyIn')) : error;
    });
    setSessionToken(joined.token);
    navigate(`/w/${joined.workspace}`, { replace: true });
  }

  if (open.data === false) {
    return (
      <AuthLayout title={t('session.linkUsed')} lead={t('session.linkUsedLead')}>
        <Button component={Link} to="/">
          {onward}
        </Button>
      </AuthLayout>
    );
  }
  return (
    <AuthLayout title={t('session.welcome')} lead={t('session.welcomeLead')}>
      <Loaded query={open}>
        {() => (
          <>
            <SsoButton invitation={token} />
            <SecondFactorForm submit={t('common.continue')} onSubmit={accept}>
              <Email />
              <Password fresh />
            </SecondFactorForm>
          </>
        )}
      </Loaded>
      <Anchor component={Link} to="/" size="sm" ta="center">
        {t('session.skipInvitation')}
      </Anchor>
    </AuthLayout>
  );
}
