import { Button, Text, TextInput } from '@mantine/core';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { Form, Password } from '../ui/form';
import { Doorway } from './doorway';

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
  // A new document, so that nothing read under an earlier session is left in memory.
  const signIn = (body: { email: string; password: string }) =>
    ok(api.POST('/v1/sessions', { body })).then(() => location.reload());
  return (
    <Doorway title={t('session.signInTitle')}>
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
    </Doorway>
  );
}

export function signOut(): Promise<void> {
  return api.DELETE('/v1/sessions/current').then(() => location.reload());
}

export function SignOut() {
  const { t } = useTranslation();
  return (
    <Button variant="default" onClick={() => void signOut()}>
      {t('session.signOut')}
    </Button>
  );
}
