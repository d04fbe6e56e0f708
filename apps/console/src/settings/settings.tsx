import { useTranslation } from 'react-i18next';
import { ConnectionList } from '../accounts/connection-list';
import { OwnAccounts } from '../accounts/own-accounts';
import { Rules } from '../rules/rules';
import { useWorkspace } from '../shell/workspace';
import { Page, RoutedTabs } from '../ui/page';
import { Keys } from './keys';
import { Notices } from './notices';
import { Operators } from './operators';
import { People } from './people';
import { Providers } from './providers';
import { Security } from './security';
import { StoredInputs } from './stored-inputs';
import { Workspaces } from './workspaces';

export function Settings({ params }: { params: { tab?: string } }) {
  const { t } = useTranslation();
  const { me, isMember } = useWorkspace();
  return (
    <Page title={t('settings.title')}>
      <RoutedTabs
        base="/settings"
        tab={params.tab}
        tabs={{
          keys: [t('keys.title'), <Keys />],
          connections: [
            t('accounts.connections'),
            <>
              <OwnAccounts />
              <ConnectionList />
            </>,
          ],
          rules: [t('rules.title'), <Rules />],
          notices: [t('notices.title'), <Notices />],
          ...(isMember && { people: [t('people.title'), <People />] }),
          security: [t('security.title'), <Security />],
          ...(isMember && { 'stored-inputs': [t('storedInputs.title'), <StoredInputs />] }),
          ...((isMember || me.operator) && { providers: [t('providers.title'), <Providers />] }),
          workspaces: [t('workspaces.title'), <Workspaces />],
          ...(me.operator && { operators: [t('operators.title'), <Operators />] }),
        }}
      />
    </Page>
  );
}
