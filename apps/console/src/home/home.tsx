import { Button } from '@mantine/core';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { OwnAccounts } from '../accounts/own-accounts';
import { Chart } from '../activity/chart';
import { useAssistants, useFirstKeys } from '../api/queries';
import { Revocations } from '../assistants/revocations';
import { NeedsAttention } from '../inbox/inbox';
import { AssistantPaused } from '../incident/pause';
import { isExpired } from '../settings/keys';
import { useWorkspace } from '../shell/workspace';
import { Page, Section } from '../ui/page';
import { Warning } from '../ui/warning';
import { BrokenConnections } from './broken-connections';
import { Checklist } from './checklist';

export function Home() {
  const { t } = useTranslation();
  const { workspace, isOwner, isMember } = useWorkspace();
  const assistants = useAssistants().data ?? [];
  const incident = (
    <Button component={Link} to="/incident" variant="default" size="xs">
      {t('incident.open')}
    </Button>
  );
  return (
    <Page
      title={t('home.title')}
      lead={t('home.lead', { workspace: workspace.name })}
      actions={isOwner && assistants.length > 0 && incident}
    >
      {assistants.map((assistant) => (
        <AssistantPaused key={assistant.id} assistant={assistant} />
      ))}
      <NeedsAttention />
      <BrokenConnections />
      <Revocations />
      {isOwner && <OwnerlessKeys />}
      <OwnAccounts />
      {isMember ? <Checklist /> : <FirstKey />}
      {isMember && <Chart />}
    </Page>
  );
}

/** All that is left of the checklist for a user, who installs nothing. */
function FirstKey() {
  const { t } = useTranslation();
  const go = (
    <Button component={Link} to="/settings/keys" size="xs">
      {t('home.steps.key.go')}
    </Button>
  );
  return (
    useFirstKeys().data?.items.every(isExpired) && (
      <Section title={t('home.steps.key.title')} lead={t('home.steps.key.why')} actions={go} />
    )
  );
}

function OwnerlessKeys() {
  const { t } = useTranslation();
  const { data: keys, isFetchedAfterMount } = useFirstKeys('none');
  // What was read earlier may warn of keys that have just been revoked.
  return isFetchedAfterMount && keys?.items.length ? (
    <Warning
      title={t('keys.ownerless', { number: `${keys.items.length}${keys.next_cursor ? '+' : ''}` })}
      link={{ to: '/settings/keys?owner=none', label: t('keys.see') }}
    >
      {t('keys.ownerlessLead')}
    </Warning>
  ) : null;
}
