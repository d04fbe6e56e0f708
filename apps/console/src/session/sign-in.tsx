import { Text, TextInput } from '@mantine/core';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { type Fields, Password } from '../ui/form';
import { AuthLayout } from './auth-layout';
import { deviceSecret } from './device';
import { type Proof, SecondFactorForm } from './second-factor';
import { SessionEnding } from './sign-out';
import { SsoButton } from './sso-button';
import { setSessionToken } from './token';

export function Email() {
  const { t } = useTranslation();
  return (
    <TextInput
      name="email"
      type="email"
      label={t('common.email')}
      autoComplete="username"
      required
      withAsterisk={false}
    />
  );
}

export function credentialsOf({ text }: Fields, proof: Proof) {
  return { email: text('email'), password: text('password'), device: deviceSecret(), ...proof };
}

export function SignIn({ lead }: { lead?: string }) {
  const { t } = useTranslation();
  async function signIn(fields: Fields, proof: Proof) {
    const { token } = await ok(api.POST('/v1/sessions', { body: credentialsOf(fields, proof) }));
    setSessionToken(token);
  }
  return (
    <AuthLayout title={t('session.signInTitle')} lead={lead}>
      <SessionEnding />
      <SsoButton />
      <SecondFactorForm submit={t('session.signIn')} onSubmit={signIn}>
        <Email />
        <Password />
      </SecondFactorForm>
      <Text size="xs" c="dimmed">
        {t('session.lockedOut')}
      </Text>
    </AuthLayout>
  );
}
