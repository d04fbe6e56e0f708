import { Alert, Badge, Button, Group, List, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { Assistant, Integration } from '@tokenward/api';
import { MCP_PROVIDER } from '@tokenward/contracts';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Redirect } from 'wouter';
import { ModeBadge, ModeSwitch } from '../accounts/mode';
import { AwaitedScopes } from '../accounts/obstacles';
import { api, ApiError, ok } from '../api/client';
import { useProviders } from '../api/queries';
import { AssistantPaused } from '../incident/pause';
import { ClientForm } from '../settings/client-form';
import { useWorkspace } from '../shell/workspace';
import { useAttention } from '../ui/focus';
import { Confirm, Dialog } from '../ui/form';
import { Loaded, Problem } from '../ui/loaded';
import { OutsideLink } from '../ui/outside-link';
import { Facts, Page, Section } from '../ui/page';
import { leftToRight, Verbatim } from '../ui/verbatim';
import { Warning } from '../ui/warning';
import { titleOf } from './alias';
import {
  AskOperator,
  ConnectionBadge,
  healthOf,
  NewRoutes,
  Shortfall,
  Trouble,
  useProviderName,
} from './connection-state';
import { Installed } from './installed';
import { Revocations } from './revocations';
import { TokenForm } from './token-form';
import { Unreviewed } from './unreviewed';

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
    <Connection
      key={`${integration.provider} ${integration.mode}`}
      assistant={assistant}
      integration={integration}
    />
  ));
}

/** Where the link leads that an agent or the CLI gives for a missing connection. */
export function ConnectPage({ params: { id, provider } }: { params: { id: string; provider: string } }) {
  const { t } = useTranslation();
  return (
    <Installed id={id}>
      {(assistant) => {
        const integration = assistant.integrations.find((candidate) => candidate.provider === provider);
        if (!integration) return <Redirect to={`/assistants/${id}`} replace />;
        const lead =
          integration.state !== 'connected' && t('connect.lead', { assistant: titleOf(assistant) });
        return (
          <Page title={t('connect.title')} lead={lead}>
            <AssistantPaused assistant={assistant} />
            <Unreviewed assistant={assistant} />
            <Connection assistant={assistant} integration={integration} />
            <Revocations assistant={id} />
          </Page>
        );
      }}
    </Installed>
  );
}

interface Props {
  assistant: Assistant;
  integration: Integration;
}

function Connection(props: Props) {
  const mayConnect = useWorkspace().isMember || props.integration.mode === 'personal';
  return mayConnect ? <Connectable {...props} /> : <SharedByOthers integration={props.integration} />;
}

function Account({
  name,
  integration,
  children,
}: {
  name: string;
  integration: Integration;
  children: ReactNode;
}) {
  const { t } = useTranslation();
  const { mode, account, connected_by } = integration;
  return (
    <Section
      title={t(mode === 'personal' ? 'accounts.yourAccount' : 'connect.account', { provider: name })}
      lead={`${t(`mode.lead.${mode}`)} ${t('connect.never')}`}
      actions={
        <>
          <ModeBadge mode={mode} />
          <ConnectionBadge integration={integration} />
        </>
      }
    >
      {(account ?? connected_by) && (
        <Facts
          facts={[
            [t('token.account'), account && <Verbatim>{account}</Verbatim>],
            [t('accounts.connectedBy'), connected_by && <bdi dir="ltr">{connected_by}</bdi>],
          ]}
        />
      )}
      {children}
    </Section>
  );
}

/** A shared account, as a user sees it. */
function SharedByOthers({ integration }: Pick<Props, 'integration'>) {
  const { t } = useTranslation();
  const { provider, scopes, connected_by } = integration;
  const name = useProviderName(provider);
  return (
    <Account
      name={provider === MCP_PROVIDER ? new URL(scopes[0] ?? '').host : name}
      integration={integration}
    >
      {healthOf(integration) !== 'connected' && (
        <Warning title={t('mode.notYours')}>
          {connected_by ? t('mode.askPerson', { email: leftToRight(connected_by) }) : t('mode.askMember')}
        </Warning>
      )}
      <Scopes provider={provider} scopes={scopes} />
    </Account>
  );
}

function Connectable({ assistant, integration }: Props) {
  const { t } = useTranslation();
  const { me, path } = useWorkspace();
  const { provider: id, scopes, state, mode, pasted } = integration;
  const params = { path: { ...path, assistant: assistant.id, provider: id } };
  const providers = useProviders();
  const provider = providers.data?.find((candidate) => candidate.id === id);
  // It takes a token or OAuth, and needs nothing of the operator.
  const server = id === MCP_PROVIDER && { id, name: new URL(scopes[0] ?? '').host, scopes: [], token: null };
  const tokenTaker = server || (provider?.token && provider);
  const offersOAuth = server || provider?.client;
  const name = (server || provider)?.name ?? id;
  const [outcome, setOutcome] = useState<Outcome>();
  const [revokeUrl, setRevokeUrl] = useState<string>();
  const consent = useMutation({
    mutationFn: () =>
      ok(
        api.POST('/v1/workspaces/{workspace}/assistants/{assistant}/integrations/{provider}/authorization', {
          params: { ...params, query: { digest: assistant.digest, mode } },
        }),
      ),
    onSuccess: ({ url }) => location.assign(url),
  });
  async function disconnect() {
    const { revoked_at_provider, revoke_url } = await ok(
      api.DELETE('/v1/workspaces/{workspace}/assistants/{assistant}/integrations/{provider}', { params }),
    );
    setRevokeUrl(revoke_url);
    setOutcome(pasted ? 'token.forgotten' : revoked_at_provider ? 'connect.revoked' : 'connect.disconnected');
  }
  const tokenForm = (close?: () => void) =>
    tokenTaker && (
      <TokenForm
        {...{ assistant, integration }}
        provider={tokenTaker}
        onConnected={(verified) => (setOutcome(verified ? 'token.accepted' : 'token.unverified'), close?.())}
      />
    );

  const asksToken = Boolean(tokenTaker) && (state === 'not_connected' || (pasted && state !== 'connected'));
  const lacksClient = provider?.oauth && !provider.client;
  const asksClient = lacksClient && !provider.token;
  const needsOperator =
    consent.error instanceof ApiError &&
    ['client_not_configured', 'scope_not_enabled'].includes(consent.error.code);
  // An operator's form has the switch for write scopes in it.
  const offersSwitch = me.operator && (asksToken || asksClient) && !provider?.client;
  return (
    <Account name={name} integration={integration}>
      {outcome && OUTCOMES[outcome].state === state && (
        <Told outcome={outcome} provider={name} revokeUrl={revokeUrl} />
      )}
      <Trouble integration={integration} />
      {state === 'not_connected' && !me.operator ? (
        <AwaitedScopes assistant={assistant} integration={integration} />
      ) : (
        !offersSwitch && <Shortfall integration={integration} />
      )}
      {!providers.data && <Loaded query={providers}>{() => null}</Loaded>}
      {asksToken && tokenForm()}
      {asksClient &&
        (me.operator ? (
          <ClientForm
            provider={provider}
            declared={scopes}
            submit={t('token.saveAndConnect')}
            onSaved={() => consent.mutate()}
          />
        ) : (
          <Warning title={t('problem.client_not_configured')}>
            <AskOperator />
          </Warning>
        ))}
      <Text size="sm">{t('token.bound')}</Text>
      <Scopes provider={id} scopes={scopes} />
      <NewRoutes assistant={assistant.id} integration={integration} />
      <Problem error={consent.error}>{needsOperator && <AskOperator />}</Problem>
      <Group gap="xs">
        {tokenTaker && !asksToken && (
          <Dialog label={t(pasted ? 'token.replace' : 'token.useToken')} size="lg">
            {tokenForm}
          </Dialog>
        )}
        {state !== 'not_connected' && (
          <Confirm
            label={t('connect.disconnect')}
            question={t(pasted ? 'token.disconnectQuestion' : 'connect.disconnectQuestion')}
            onConfirm={disconnect}
          />
        )}
        {(offersOAuth || (lacksClient && me.operator)) && (asksToken || pasted) && (
          <Text size="sm" c="dimmed">
            {t('token.orOAuth')}
          </Text>
        )}
        {offersOAuth && (
          <Button
            size="xs"
            variant={state === 'connected' || asksToken ? 'default' : 'filled'}
            loading={consent.isPending}
            onClick={() => consent.mutate()}
          >
            {t(state === 'not_connected' || pasted ? 'connect.connect' : 'connect.reconnect', {
              provider: name,
            })}
          </Button>
        )}
        {lacksClient && !asksClient && me.operator && (
          <Dialog label={t('providers.add')} title={name} size="lg">
            {(close) => <ClientForm provider={provider} submit={t('common.save')} onSaved={close} />}
          </Dialog>
        )}
        <ModeSwitch assistant={assistant} kind="integration" name={id} mode={mode} />
      </Group>
    </Account>
  );
}

/** What the person has just done, and the state for as long as which that is still true. */
const OUTCOMES = {
  'token.accepted': { state: 'connected', color: 'green' },
  'token.unverified': { state: 'connected', color: 'gray' },
  'token.forgotten': { state: 'not_connected', color: 'gray' },
  'connect.revoked': { state: 'not_connected', color: 'green' },
  'connect.disconnected': { state: 'not_connected', color: 'gray' },
} as const;
type Outcome = keyof typeof OUTCOMES;

function Told({ outcome, provider, revokeUrl }: { outcome: Outcome; provider: string; revokeUrl?: string }) {
  const { t } = useTranslation();
  return (
    <Alert
      ref={useAttention(outcome)}
      tabIndex={-1}
      color={OUTCOMES[outcome].color}
      title={t(outcome, { provider })}
    >
      {outcome === 'token.forgotten' && revokeUrl && (
        <OutsideLink href={revokeUrl}>{t('revocations.open', { provider })}</OutsideLink>
      )}
    </Alert>
  );
}
