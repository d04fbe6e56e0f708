import { Divider } from '@mantine/core';
import { useTranslation } from 'react-i18next';
import { Form } from '../ui/form';
import { isSwitching } from './sign-out';
import { leaveForProvider, thisPage, useSsoProvider } from './sso';

/** Shows nothing where there is no single sign-on. */
export function SsoButton({ invitation }: { invitation?: string }) {
  const { t } = useTranslation();
  if (!useSsoProvider()) return null;
  return (
    <>
      <Form
        submit={t('sso.signIn')}
        onSubmit={() => leaveForProvider({ page: thisPage(), invitation }, isSwitching())}
      />
      <Divider label={t('common.or')} />
    </>
  );
}
