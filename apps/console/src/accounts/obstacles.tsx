import { Text } from '@mantine/core';
import type { Assistant, Integration } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { useProviders } from '../api/queries';
import { AskOperator } from '../assistants/connection-state';
import { Names } from '../ui/verbatim';
import { Warning } from '../ui/warning';

/** For an owner who makes an Integration personal: what their people would run into. */
export function Obstacles({ integration: { provider: id, disabled_scopes } }: { integration: Integration }) {
  const { t } = useTranslation();
  const provider = useProviders().data?.find((candidate) => candidate.id === id);
  const lacksClient = provider?.oauth && !provider.client;
  if (!lacksClient && disabled_scopes.length === 0) return null;
  return (
    <Warning title={t('obstacles.title')}>
      {lacksClient && (
        <span>
          {t(provider.token ? 'obstacles.onlyTokens' : 'obstacles.noClient', { provider: provider.name })}
        </span>
      )}
      {disabled_scopes.length > 0 && (
        <span>
          {t('obstacles.scopes')} <Names names={disabled_scopes} />
        </span>
      )}
      <AskOperator />
    </Warning>
  );
}

/** For someone who has yet to connect, and cannot enable scopes. It is a warning only if no Action would be left. */
export function AwaitedScopes({
  assistant,
  integration,
}: {
  assistant: Assistant;
  integration: Integration;
}) {
  const { t } = useTranslation();
  const { provider, disabled_scopes, affected_actions } = integration;
  if (disabled_scopes.length === 0) return null;
  const someWork = assistant.actions.some(
    ({ id, integrations }) => integrations.includes(provider) && !affected_actions.includes(id),
  );
  const scopes = <Names names={disabled_scopes} />;
  return someWork ? (
    <Text size="sm">
      {t('obstacles.connectNow')} {scopes}
    </Text>
  ) : (
    <Warning title={t('obstacles.notYet')}>
      <span>
        {t('obstacles.askFirst')} {scopes}
      </span>
    </Warning>
  );
}
