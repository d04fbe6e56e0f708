import { useTranslation } from 'react-i18next';
import { useLocation } from 'wouter';
import { api, ok } from '../api/client';
import { type Fields, Form, Password } from '../ui/form';
import { AuthLayout } from './auth-layout';
import { Email } from './sign-in';
import { setSessionToken } from './token';

/** The first owner's set-up link, and every later invitation. */
export function Invitation() {
  const { t } = useTranslation();
  const [, navigate] = useLocation();
  async function accept({ text }: Fields) {
    const body = { token: location.hash.slice(1), email: text('email'), password: text('password') };
    const { token, workspace } = await ok(api.POST('/v1/invitations/acceptance', { body }));
    setSessionToken(token);
    navigate(`/w/${workspace}`, { replace: true });
  }
  return (
    <AuthLayout title={t('session.welcome')} lead={t('session.welcomeLead')}>
      <Form submit={t('common.continue')} onSubmit={accept}>
        <Email />
        <Password fresh />
      </Form>
    </AuthLayout>
  );
}
