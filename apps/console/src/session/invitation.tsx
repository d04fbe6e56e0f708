import { useTranslation } from 'react-i18next';
import { useLocation } from 'wouter';
import { api, ok } from '../api/client';
import { type Fields, Password } from '../ui/form';
import { AuthLayout } from './auth-layout';
import { type Proof, SecondFactorForm } from './second-factor';
import { credentialsOf, Email } from './sign-in';
import { setSessionToken } from './token';

/** The first owner's set-up link, and every later invitation. */
export function Invitation() {
  const { t } = useTranslation();
  const [, navigate] = useLocation();
  async function accept(fields: Fields, proof: Proof) {
    const body = { token: location.hash.slice(1), ...credentialsOf(fields, proof) };
    const { token, workspace } = await ok(api.POST('/v1/invitations/acceptance', { body }));
    setSessionToken(token);
    navigate(`/w/${workspace}`, { replace: true });
  }
  return (
    <AuthLayout title={t('session.welcome')} lead={t('session.welcomeLead')}>
      <SecondFactorForm submit={t('common.continue')} onSubmit={accept}>
        <Email />
        <Password fresh />
      </SecondFactorForm>
    </AuthLayout>
  );
}
