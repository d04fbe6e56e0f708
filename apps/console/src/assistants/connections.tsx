import { Alert, Anchor, Badge, Button, Group, List, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { Assistant, Integration } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { api, ApiError, ok } from '../api/client';
import { useAssistant, useProviders } from '../api/queries';
import { useWorkspace } from '../shell/workspace';
import { Confirm } from '../ui/form';
import { Empty, Loaded, Problem } from '../ui/loaded';
import { Page, Section } from '../ui/page';
import { Names, Verbatim } from '../ui/verbatim';
import { goToConsent } from './oauth-callback';
import { Unreviewed } from './unreviewed';

const COLOURS = { connected: 'green', not_connected: 'gray', needs_reconnect: 'orange' };

export function ConnectionBadge({ state }: Pick<Integration, 'state'>) {
  const { t } = useTranslation();
  return <Badge color={COLOURS[state]}>{t(`connect.${state}`)}</Badge>;
}

/** Scopes with the catalog's description of each, which is in English. */
export function Scopes({ provider, scopes }: Pick<Integration, 'provider' | 'scopes'>) {
  const { t } = useTranslation();
  const known = useProviders().data?.find(({ id }) => id === provider)?.scopes;
  return (
    <List size="sm" spacing={6} listStyleType="none" p={0}>
      {scopes.map((id) => {
        const scope = known?.find((candidate) => candidate.id === id);
        return (
          <List.Item key={id}>
            <Verbatim>{id}</Verbatim>{' '}
            {scope?.writes && (
              <Badge component="span" color="orange" size="sm">
                {t('action.mutating')}
              </Badge>
            )}
            <Text span inherit display="block" c="dimmed">
              <bdi lang="en">{scope?.description}</bdi>
            </Text>
          </List.Item>
        );
      })}
    </List>
  );
}

export function Connections({ assistant }: { assistant: Assistant }) {
  return assistant.integrations.map((integration) => (
    <Connection key={integration.provider} assistant={assistant} integration={integration} />
  ));
}

/** Where the link leads that an agent or the CLI gives for a missing connection. */
export function ConnectPage({ params: { id, provider } }: { params: { id: string; provider: string } }) {
  const { t } = useTranslation();
  const query = useAssistant(id);
  return (
    <Page title={t('connect.title')} lead={query.data && t('connect.lead', { assistant: query.data.name })}>
      <Loaded query={query}>
        {(assistant) => {
          const integration = assistant.integrations.find((candidate) => candidate.provider === provider);
          return integration ? (
            <>
              <Unreviewed assistant={assistant} />
              <Connection assistant={assistant} integration={integration} />
            </>
          ) : (
            <Empty>{t('problem.not_found')}</Empty>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Connection({
  assistant: { id: assistant, digest },
  integration: { provider, scopes, state, missing_scopes },
}: {
  assistant: Assistant;
  integration: Integration;
}) {
  const { t } = useTranslation();
  const params = { path: { ...useWorkspace().path, assistant, provider } };
  const name = useProviders().data?.find(({ id }) => id === provider)?.name ?? provider;
  const consent = useMutation({
    mutationFn: () =>
      ok(
        api.POST('/v1/workspaces/{workspace}/assistants/{assistant}/integrations/{provider}/authorization', {
          params: { ...params, query: { digest } },
        }),
      ),
    onSuccess: ({ url }) => goToConsent(url),
  });
  const disconnect = () =>
    ok(api.DELETE('/v1/workspaces/{workspace}/assistants/{assistant}/integrations/{provider}', { params }));
  const needsOperator =
    consent.error instanceof ApiError &&
    ['client_not_configured', 'scope_not_enabled'].includes(consent.error.code);
  return (
    <Section
      title={t('connect.account', { provider: name })}
      lead={t('connect.never')}
      actions={<ConnectionBadge state={state} />}
    >
      <Scopes provider={provider} scopes={scopes} />
      {missing_scopes.length > 0 && (
        <Alert color="orange" title={t('connect.narrower')}>
          <Names names={missing_scopes} />
        </Alert>
      )}
      <Problem error={consent.error}>
        {needsOperator && (
          <Anchor component={Link} to="/settings/providers" inherit underline="always">
            {t('providers.title')}
          </Anchor>
        )}
      </Problem>
      <Group gap="xs">
        <Button
          size="xs"
          variant={state === 'connected' ? 'default' : 'filled'}
          loading={consent.isPending}
          onClick={() => consent.mutate()}
        >
          {t(state === 'not_connected' ? 'connect.connect' : 'connect.reconnect', { provider: name })}
        </Button>
        {state !== 'not_connected' && (
          <Confirm
            label={t('connect.disconnect')}
            question={t('connect.disconnectQuestion')}
            onConfirm={disconnect}
          />
        )}
      </Group>
    </Section>
  );
}
