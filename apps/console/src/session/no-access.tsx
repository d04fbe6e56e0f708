import { Button } from '@mantine/core';
import type { Me } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { leftToRight } from '../ui/verbatim';
import { AuthLayout } from './auth-layout';
import { switchAccount } from './sign-out';
import { WorkspaceLinks } from './workspace-links';

export function NoAccess({ me }: { me: Me }) {
  const { t } = useTranslation();
  return (
    <AuthLayout
      title={t('session.noWorkspace')}
      lead={t('session.noWorkspaceLead', { email: leftToRight(me.email) })}
    >
      <WorkspaceLinks me={me} />
      <Button variant="default" onClick={switchAccount}>
        {t('session.signOut')}
      </Button>
    </AuthLayout>
  );
}
