import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { type Fields, Form, Password } from '../ui/form';
import { Doorway } from './doorway';
import { Email } from './sign-in';

/** The first owner's set-up link, and every later invitation. */
export function Invitation() {
  const { t } = useTranslation();
  async function accept({ text }: Fields) {
    const body = { token: location.hash.slice(1), email: text('email'), password: text('password') };
    const { workspace } = await ok(api.POST('/v1/invitations/acceptance', { body }));
    location.replace(`/w/${workspace}`);
  }
  return (
    <Doorway title={t('session.welcome')} lead={t('session.welcomeLead')}>
      <Form submit={t('common.continue')} onSubmit={accept}>
        <Email />
        <Password fresh />
      </Form>
    </Doorway>
  );
}
