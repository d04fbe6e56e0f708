import { Anchor, Badge, List } from '@mantine/core';
import type { Integration } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { api, ok } from '../api/client';
import { useProviders } from '../api/queries';
import { Sentence } from '../plans/write-row';
import { putScopes } from '../settings/client-form';
import { useWorkspace } from '../shell/workspace';
import { Confirm } from '../ui/form';
import { leftToRight, Names, Verbatim } from '../ui/verbatim';
import { Warning } from '../ui/warning';

const COLOURS = {
  connected: 'green',
  limited: 'orange',
  failing: 'orange',
  needs_reconnect: 'orange',
  not_connected: 'gray',
};

/** `connected` only if nothing is known to be wrong with it. */
export function healthOf({
  state,
  problem,
  missing_scopes,
  disabled_scopes,
}: Integration): keyof typeof COLOURS {
  if (state !== 'connected') return state;
  if (problem) return 'failing';
  return missing_scopes.length + disabled_scopes.length > 0 ? 'limited' : 'connected';
}

export function useProviderName(provider: string): string {
  return useProviders().data?.find(({ id }) => id === provider)?.name ?? provider;
}

export function ConnectionBadge({ integration }: { integration: Integration }) {
  const { t } = useTranslation();
  const health = healthOf(integration);
  return <Badge color={COLOURS[health]}>{t(`connect.${health}`)}</Badge>;
}

export function AskOperator() {
  const { t } = useTranslation();
  return useWorkspace().me.operator ? (
    <Anchor component={Link} to="/settings/providers" inherit underline="always">
      {t('connect.openProviders')}
    </Anchor>
  ) : (
    <span>{t('providers.operatorOnly')}</span>
  );
}

/** Why a connection does not work, if it does not. */
export function Trouble({
  integration: { provider: id, state, problem, pasted },
}: {
  integration: Integration;
}) {
  const { t } = useTranslation();
  const provider = useProviderName(id);
  if (state === 'needs_reconnect')
    return (
      <Warning title={t(pasted ? 'token.ended' : 'connect.ended', { provider })}>
        {problem && <span>{t(`connect.problem.${problem}`, { provider })}</span>}
      </Warning>
    );
  if (!problem) return null;
  return (
    <Warning title={t(`connect.problem.${problem}`, { provider })}>
      <span>{t('connect.problemLead')}</span>
      {problem === 'client_refused' && <AskOperator />}
    </Warning>
  );
}

/** The declared scopes that a connection lacks, or would lack, and the Actions that need them. */
export function Shortfall({ integration }: { integration: Integration }) {
  const { t } = useTranslation();
  const { missing_scopes, disabled_scopes, affected_actions } = integration;
  const declined = missing_scopes.filter((scope) => !disabled_scopes.includes(scope));
  if (declined.length + disabled_scopes.length === 0) return null;
  const lines = [
    ['connect.affected', affected_actions],
    ['connect.declined', declined],
    ['connect.disabled', disabled_scopes],
  ] as const;
  return (
    <Warning title={t('connect.narrower')}>
      {lines.map(
        ([label, names]) =>
          names.length > 0 && (
            <span key={label}>
              {t(label)} <Names names={names} />
            </span>
          ),
      )}
      {disabled_scopes.length > 0 && <EnableScopes integration={integration} />}
      {disabled_scopes.length > 0 && <AskOperator />}
    </Warning>
  );
}

function EnableScopes({ integration: { provider, disabled_scopes } }: { integration: Integration }) {
  const { t } = useTranslation();
  async function enable() {
    // Read anew, or this would switch on again what another operator has switched off meanwhile.
    const { items } = await ok(api.GET('/v1/providers'));
    const scopes = items.find(({ id }) => id === provider)?.scopes ?? [];
    const enabled = scopes.filter(({ writes, enabled }) => writes && enabled).map(({ id }) => id);
    await putScopes(provider, [...enabled, ...disabled_scopes]);
  }
  return (
    useWorkspace().me.operator && (
      <Confirm
        label={t('token.allowWrites')}
        question={t('token.allowWritesHelp', { scopes: leftToRight(disabled_scopes.join(', ')) })}
        onConfirm={enable}
      />
    )
  );
}

export function NewRoutes({ assistant, integration }: { assistant: string; integration: Integration }) {
  const { t } = useTranslation();
  const { provider, new_routes } = integration;
  const params = { path: { ...useWorkspace().path, assistant, provider } };
  if (new_routes.length === 0) return null;
  return (
    <Warning title={t('connect.newRoutes')}>
      <span>{t('connect.newRoutesLead')}</span>
      <details>
        <summary>{t('connect.seeRoutes', { number: new_routes.length })}</summary>
        <List size="sm" spacing={6} listStyleType="none" p={0}>
          {new_routes.map(({ method, path, title }, index) => (
            <List.Item key={index}>
              <div>{title && <Sentence template={title} />}</div>
              <Verbatim>{`${method} ${path}`}</Verbatim>
            </List.Item>
          ))}
        </List>
      </details>
      <Confirm
        label={t('connect.allowRoutes')}
        question={t('connect.allowRoutesQuestion', { number: new_routes.length })}
        onConfirm={() =>
          ok(
            api.PUT('/v1/workspaces/{workspace}/assistants/{assistant}/integrations/{provider}/routes', {
              params,
            }),
          )
        }
      />
    </Warning>
  );
}
