import { Alert, Badge, Button, Checkbox, Text } from '@mantine/core';
import type { Connection } from '@tokenward/api';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { Forgotten } from '../accounts/forgotten';
import { api, ok } from '../api/client';
import { useAssistants } from '../api/queries';
import { titleOf } from '../assistants/alias';
import { Revocations } from '../assistants/revocations';
import { useWorkspace } from '../shell/workspace';
import { useAttention } from '../ui/focus';
import { Dialog, type Fields, Form } from '../ui/form';
import { Loaded, Refusal } from '../ui/loaded';
import { Page, Row, Section } from '../ui/page';
import { PauseAssistant, PauseWorkspace } from './pause';

/** For owners: all the ways to stop something, on one page. */
export function Incident() {
  const { t } = useTranslation();
  const { workspace } = useWorkspace();
  const paused = <Badge color="red">{t('pause.paused')}</Badge>;
  return (
    <Page title={t('incident.title')}>
      <Section title={t('pause.pause')} lead={`${t('pause.effect')} ${t('pause.keeps')}`}>
        <ul className="rows">
          <Row
            title={
              <>
                <bdi>{workspace.name}</bdi>
                {workspace.paused && paused}
              </>
            }
            detail={t('shell.workspace')}
          >
            <PauseWorkspace />
          </Row>
          <Row title={t('keys.title')}>
            <Button component={Link} to="/settings/keys" variant="default" size="xs">
              {t('keys.see')}
            </Button>
          </Row>
        </ul>
      </Section>
      <RevokeAll />
      <Section title={t('assistants.title')}>
        <Loaded query={useAssistants()} empty={t('assistants.empty')}>
          {(assistants) => (
            <ul className="rows">
              {assistants.map((assistant) => (
                <Row
                  key={assistant.id}
                  title={
                    <>
                      <bdi>{titleOf(assistant)}</bdi>
                      {assistant.paused && paused}
                    </>
                  }
                >
                  <PauseAssistant assistant={assistant} />
                </Row>
              ))}
            </ul>
          )}
        </Loaded>
      </Section>
      <Revocations />
    </Page>
  );
}

function RevokeAll() {
  const { t } = useTranslation();
  const { path } = useWorkspace();
  const [ended, setEnded] = useState<{
    connections: number;
    stored_inputs: number;
    keys: number;
    forgotten: Connection[];
  }>();
  const endedRef = useAttention(ended);
  async function revoke({ text }: Fields) {
    const body = { connections: Boolean(text('connections')), keys: Boolean(text('keys')) };
    if (!body.connections && !body.keys) throw new Refusal(t('incident.chooseOne'), 'connections');
    setEnded(await ok(api.POST('/v1/workspaces/{workspace}/revocations', { params: { path }, body })));
  }
  const open = (
    <Dialog label={t('incident.revoke')} button={{ variant: 'filled', color: 'red' }}>
      {(close) => (
        <Form submit={t('incident.revoke')} danger onSubmit={(fields) => revoke(fields).then(close)}>
          <Text size="sm">{t('incident.revokeQuestion')}</Text>
          <Checkbox name="connections" label={t('incident.connections')} defaultChecked />
          <Checkbox name="keys" label={t('incident.keys')} defaultChecked />
        </Form>
      )}
    </Dialog>
  );
  return (
    <Section title={t('incident.revoke')} lead={t('incident.revokeLead')} actions={open}>
      {ended && (
        <Alert ref={endedRef} tabIndex={-1} color="gray" title={t('incident.revoked', ended)}>
          {t('incident.revokedLead')}
        </Alert>
      )}
      {ended && <Forgotten connections={ended.forgotten} />}
    </Section>
  );
}
