import { Badge, Button, ThemeIcon } from '@mantine/core';
import type { Assistant, Key } from '@tokenward/api';
import { Check } from 'lucide-react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { useAssistants, useFirstKeys } from '../api/queries';
import { Picker } from '../assistants/picker';
import { isExpired } from '../settings/keys';
import { Loaded } from '../ui/loaded';
import { Row, Section } from '../ui/page';

function stepsOf(assistants: Assistant[], keys: Key[]) {
  const credentials = ({ integrations, stored_inputs }: Assistant): boolean[] => [
    // One that needs reconnecting has a warning of its own.
    ...integrations.map(({ state }) => state !== 'not_connected'),
    ...stored_inputs.map(({ held }) => held),
  ];
  const given = assistants.flatMap(credentials);
  const pageOf = (assistant?: Assistant) => assistant && `/assistants/${assistant.id}`;
  return [
    { name: 'install', needed: true, done: assistants.length > 0, to: '/install' },
    {
      name: 'connect',
      needed: assistants.length === 0 || given.length > 0,
      done: given.includes(true),
      to: pageOf(assistants.find((assistant) => credentials(assistant).includes(false))),
    },
    {
      name: 'key',
      needed: true,
      done: keys.some((key) => !key.audit && !isExpired(key)),
      to: pageOf(assistants.find((assistant) => credentials(assistant).includes(true)) ?? assistants[0]),
    },
  ] as const;
}

export function Checklist() {
  const { t } = useTranslation();
  const queries = [useAssistants(), useFirstKeys()] as const;
  const [assistants, keys] = [queries[0].data, queries[1].data?.items];
  if (!assistants || !keys) {
    const error = queries.find((query) => query.error)?.error ?? null;
    return (
      <Loaded query={{ data: undefined, error, refetch: () => queries.map((query) => query.refetch()) }}>
        {() => null}
      </Loaded>
    );
  }

  const steps = stepsOf(assistants, keys);
  const next = steps.find(({ needed, done }) => needed && !done);
  if (!next) return null;

  return (
    <>
      <Section title={t('home.start')} lead={t('home.startLead')}>
        <ol className="rows">
          {steps.map(({ name, needed, done, to }, index) => (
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
              {!done && !needed && <Badge color="gray">{t('home.notNeeded')}</Badge>}
              {!done && needed && to && (
                <Button
                  component={Link}
                  to={to}
                  size="xs"
                  variant={name === next.name && name !== 'install' ? 'filled' : 'default'}
                >
                  {t(`home.steps.${name}.go`)}
                </Button>
              )}
            </Row>
          ))}
        </ol>
      </Section>
      {assistants.length === 0 && <Picker />}
    </>
  );
}
