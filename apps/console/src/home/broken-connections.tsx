import { Button } from '@mantine/core';
import type { Assistant, Integration } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { useAssistants } from '../api/queries';
import { titleOf } from '../assistants/alias';
import { healthOf, useProviderName } from '../assistants/connection-state';
import { useWorkspace } from '../shell/workspace';
import { Warning } from '../ui/warning';

export function BrokenConnections() {
  const { isMember } = useWorkspace();
  return useAssistants().data?.flatMap((assistant) =>
    assistant.integrations
      .filter(({ mode }) => isMember || mode === 'personal')
      .filter((integration) => ['needs_reconnect', 'failing'].includes(healthOf(integration)))
      .map((integration) => (
        <Broken
          key={`${assistant.id}/${integration.provider}`}
          assistant={assistant}
          integration={integration}
        />
      )),
  );
}

function Broken({ assistant, integration }: { assistant: Assistant; integration: Integration }) {
  const { t } = useTranslation();
  const { problem, pasted } = integration;
  const provider = useProviderName(integration.provider);
  const page = `/assistants/${assistant.id}`;
  return (
    <Warning title={t(problem ? 'home.failing' : 'home.needsReconnect', { assistant: titleOf(assistant) })}>
      <span>
        {t(problem ? `connect.problem.${problem}` : pasted ? 'token.ended' : 'connect.ended', { provider })}
      </span>
      {/* By way of a page, which shows the scopes and whether anyone has reviewed the code. */}
      <Button component={Link} to={problem ? page : `${page}/connect/${integration.provider}`} size="xs">
        {t(problem ? 'home.look' : pasted ? 'token.replace' : 'connect.reconnect')}
      </Button>
    </Warning>
  );
}
