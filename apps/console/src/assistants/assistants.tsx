import { Badge, Button, Card, Group, Stack, Text, Title } from '@mantine/core';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { ModeBadge } from '../accounts/mode';
import { useAssistants } from '../api/queries';
import { useWorkspace } from '../shell/workspace';
import { Empty, Loaded } from '../ui/loaded';
import { Page } from '../ui/page';
import { titleOf } from './alias';
import { ConnectionBadge } from './connection-state';
import { Revocations } from './revocations';

export function Assistants() {
  const { t } = useTranslation();
  const { isMember } = useWorkspace();
  const install = (
    <>
      <Button component={Link} to="/import" variant="default">
        {t('imports.open')}
      </Button>
      <Button component={Link} to="/install">
        {t('install.title')}
      </Button>
    </>
  );
  return (
    <Page title={t('assistants.title')} lead={t('assistants.lead')} actions={isMember && install}>
      <Revocations />
      <Loaded query={useAssistants()}>
        {(assistants) =>
          assistants.length === 0 ? (
            <Card>
              <Empty>{t('assistants.empty')}</Empty>
            </Card>
          ) : (
            <div className="cards">
              {assistants.map(({ id, manifest_id, name, version, summary, integrations, paused }) => (
                <Card key={id} component={Link} to={`/assistants/${id}`}>
                  <Stack gap="xs" h="100%">
                    <Summary name={titleOf({ id, manifest_id, name })} version={version} summary={summary} />
                    <Group gap="xs" mt="auto">
                      {paused && <Badge color="red">{t('pause.paused')}</Badge>}
                      {integrations.some(({ mode }) => mode === 'personal') && <ModeBadge mode="personal" />}
                      {integrations.map((integration) => (
                        <ConnectionBadge key={integration.provider} integration={integration} />
                      ))}
                    </Group>
                  </Stack>
                </Card>
              ))}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

export function Summary({ name, version, summary }: { name: string; version?: string; summary: string }) {
  return (
    <>
      <Group justify="space-between" gap="xs">
        <Title order={2} size="h4">
          <bdi>{name}</bdi>
        </Title>
        {version && (
          <Text size="xs" c="dimmed">
            <bdi dir="ltr">{version}</bdi>
          </Text>
        )}
      </Group>
      <Text size="sm" c="dimmed">
        <bdi>{summary}</bdi>
      </Text>
    </>
  );
}
