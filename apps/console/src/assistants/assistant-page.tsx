import { Alert, Badge, Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { Assistant } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { Link, useLocation, useSearchParams } from 'wouter';
import { api, ok } from '../api/client';
import { queryClient } from '../api/queries';
import { AssistantPaused, PauseAssistant } from '../incident/pause';
import { StoredInputRows } from '../settings/stored-inputs';
import { useWorkspace } from '../shell/workspace';
import { Confirm } from '../ui/form';
import { Loaded } from '../ui/loaded';
import { Page, Row, Section } from '../ui/page';
import { Time } from '../ui/time';
import { Verbatim } from '../ui/verbatim';
import { About, Actions } from './actions';
import { aliasOf, installPage, titleOf } from './alias';
import { Approvers } from './approvers';
import { healthOf } from './connection-state';
import { Connections } from './connections';
import { GiveToAgent } from './give-to-agent';
import { InstallAgain } from './install-again';
import { Installed } from './installed';
import { Libraries } from './libraries';
import { useMayChange } from './may-change';
import { RemoteServer } from './remote-tools';
import { Revocations } from './revocations';
import { TryAction } from './try-action';
import { Unreviewed } from './unreviewed';

export function AssistantPage({ params: { id } }: { params: { id: string } }) {
  return <Installed id={id}>{(assistant) => <Details key={id} assistant={assistant} />}</Installed>;
}

function Details({ assistant }: { assistant: Assistant }) {
  const { t } = useTranslation();
  const [, navigate] = useLocation();
  const { isOwner, isMember, path: workspace } = useWorkspace();
  const path = { ...workspace, assistant: assistant.id };
  const mayChange = useMayChange(assistant);
  const { integrations } = assistant;
  const justConnected = useSearchParams()[0].get('connected');
  const isReady =
    integrations.some(({ provider }) => provider === justConnected) &&
    integrations.every((integration) => healthOf(integration) === 'connected');
  async function uninstall() {
    await ok(api.DELETE('/v1/workspaces/{workspace}/assistants/{assistant}', { params: { path } }));
    navigate('/assistants');
    // Without this the list, and this page after Back, would show it until they were read again.
    queryClient.removeQueries({ queryKey: ['assistant', path] });
    void queryClient.resetQueries({ queryKey: ['assistants'] });
  }
  return (
    <Page
      title={titleOf(assistant)}
      lead={<bdi>{assistant.description}</bdi>}
      actions={
        isMember && (
          <>
            {isOwner && !assistant.paused && <PauseAssistant assistant={assistant} />}
            <InstallAgain digest={assistant.digest} />
            {mayChange && (
              <Confirm
                label={t('assistants.uninstall')}
                question={t('assistants.uninstallQuestion')}
                onConfirm={uninstall}
              />
            )}
          </>
        )
      }
    >
      <AssistantPaused assistant={assistant} />
      {isReady && <Alert color="green" title={t('connect.done')} />}
      <Unreviewed assistant={assistant} />
      <Connections assistant={assistant} />
      <Revocations assistant={assistant.id} />
      {assistant.stored_inputs.length > 0 && (
        <Section title={t('storedInputs.title')} lead={t('storedInputs.lead')}>
          <StoredInputRows assistants={[assistant]} inPlace />
        </Section>
      )}
      <RemoteServer assistant={assistant} />
      <GiveToAgent assistant={assistant} />
      <Approvers assistant={assistant} />
      <Actions assistant={assistant}>{(action) => <TryAction action={action} />}</Actions>
      <Libraries libraries={assistant.libraries} />
      <About assistant={assistant} />
      {isMember && <Versions assistant={assistant} />}
    </Page>
  );
}

function Versions({ assistant }: { assistant: Assistant }) {
  const { t } = useTranslation();
  const path = { ...useWorkspace().path, assistant: assistant.id };
  const [mayChange, as] = [useMayChange(assistant), aliasOf(assistant)];
  const versions = useQuery({
    queryKey: ['versions', path],
    queryFn: async () =>
      (await ok(api.GET('/v1/workspaces/{workspace}/assistants/{assistant}/versions', { params: { path } })))
        .items,
  });
  return (
    <Section
      title={t('assistants.versions')}
      lead={!mayChange && t('again.ownersOnly')}
      actions={
        mayChange && (
          <Button component={Link} to={installPage({ as })} variant="default" size="xs">
            {t('assistants.upgrade')}
          </Button>
        )
      }
    >
      <Loaded query={versions}>
        {(items) => (
          <ul className="rows">
            {items.map(({ version, digest, uploaded_at, installed }) => (
              <Row
                key={digest}
                title={<bdi dir="ltr">{version}</bdi>}
                detail={
                  <>
                    <Verbatim>{digest.slice(0, 12)}</Verbatim> · <Time at={uploaded_at} />
                  </>
                }
              >
                {installed ? (
                  <Badge color="green">{t('assistants.installed')}</Badge>
                ) : (
                  <Button component={Link} to={installPage({ digest, as })} variant="default" size="xs">
                    {t('install.review')}
                  </Button>
                )}
              </Row>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
