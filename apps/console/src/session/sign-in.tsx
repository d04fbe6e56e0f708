import { Button, Text, TextInput } from '@mantine/core';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { Form, Password } from '../ui/form';
import { AuthLayout } from './auth-layout';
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

export function SignIn() {
  const { t } = useTranslation();
  const signIn = async (body: { email: string; password: string }) =>
    setSessionToken((await ok(api.POST('/v1/sessions', { body }))).token);
  return (
    <AuthLayout title={t('session.signInTitle')}>
      <Form
        submit={t('session.signIn')}
        onSubmit={({ text }) => signIn({ email: text('email'), password: text('password') })}
      >
        <Email />
        <Password />
      </Form>
      <Text size="xs" c="dimmed">
        {t('session.lockedOut')}
      </Text>
    </AuthLayout>
  );
}

/** The browser forgets the token even if the server cannot be told. */
export async function signOut(): Promise<void> {
  await api.DELETE('/v1/sessions/current').catch(() => undefined);
  setSessionToken(null);
}

export function SignOut() {
  const { t } = useTranslation();
  return (
    <Button variant="default" onClick={() => void signOut()}>
      {t('session.signOut')}
    </Button>
  );
}
