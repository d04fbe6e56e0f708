import { Button, ThemeIcon } from '@mantine/core';
import { Check } from 'lucide-react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { Chart } from '../activity/chart';
import { useAssistants, useKeys, useProviders } from '../api/queries';
import { NeedsAttention } from '../inbox/inbox';
import { useWorkspace } from '../shell/workspace';
import { Loaded } from '../ui/loaded';
import { Page, Row, Section } from '../ui/page';
import { Warning } from '../ui/warning';

export function Home() {
  const { t } = useTranslation();
  const { workspace } = useWorkspace();
  return (
    <Page title={t('home.title')} lead={t('home.lead', { workspace: workspace.name })}>
      <NeedsAttention />
      {workspace.role === 'owner' && <OwnerlessKeys />}
      <Checklist />
      <Chart />
    </Page>
  );
}

function OwnerlessKeys() {
  const { t } = useTranslation();
  const number = useKeys().data?.filter(({ owner }) => !owner).length;
  return number ? (
    <Warning title={t('keys.ownerless', { number })} link={{ to: '/settings/keys', label: t('keys.see') }}>
      {t('keys.ownerlessLead')}
    </Warning>
  ) : null;
}

function Checklist() {
  const { t } = useTranslation();
  const queries = [useProviders(), useAssistants(), useKeys()] as const;
  const [providers, assistants, keys] = [queries[0].data, queries[1].data, queries[2].data];
  if (!providers || !assistants || !keys) {
    const error = queries.find((query) => query.error)?.error ?? null;
    return (
      <Loaded query={{ data: undefined, error, refetch: () => queries.map((query) => query.refetch()) }}>
        {() => null}
      </Loaded>
    );
  }

  const unconnected = assistants.find(({ integrations }) =>
    integrations.some(({ state }) => state !== 'connected'),
  );
  const connected = assistants.some(({ integrations }) =>
    integrations.every(({ state }) => state === 'connected'),
  );
  const steps = [
    { name: 'client', done: connected || providers.some(({ client }) => client), to: '/settings/providers' },
    { name: 'install', done: assistants.length > 0, to: '/install' },
    { name: 'connect', done: connected, to: `/assistants${unconnected ? `/${unconnected.id}` : ''}` },
    { name: 'key', done: keys.length > 0, to: '/settings/keys' },
  ] as const;
  const next = steps.find(({ done }) => !done);
  if (!next) return null;

  return (
    <Section title={t('home.start')} lead={t('home.startLead')}>
      <ol className="rows">
        {steps.map(({ name, done, to }, index) => (
          <Row
            key={name}
            detail={t(`home.steps.${name}.why`)}
            title={
              <>
                <ThemeIcon radius="xl" size="sm" variant="light" color={done ? 'green' : 'gray'} fz="xs">
                  {done ? <Check size={14} role="img" aria-label={t('home.done')} /> : index + 1}
                </ThemeIcon>
                {t(`home.steps.${name}.title`)}
              </>
            }
          >
            {!done && (
              <Button component={Link} to={to} size="xs" variant={name === next.name ? 'filled' : 'default'}>
                {t(`home.steps.${name}.go`)}
              </Button>
            )}
          </Row>
        ))}
      </ol>
    </Section>
  );
}
