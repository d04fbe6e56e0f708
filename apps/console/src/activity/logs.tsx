import { Stack, Text, Title } from '@mantine/core';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { Operation } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { useWorkspace } from '../shell/workspace';
import { Problem } from '../ui/loaded';
import { Section } from '../ui/page';
import { Lines } from '../ui/verbatim';

/** What each attempt printed, and where it failed. Most operations have neither. */
export function OperationLogs({ operation: { id, status, updated_at } }: { operation: Operation }) {
  const { t } = useTranslation();
  const path = { ...useWorkspace().path, id };
  const { data, error } = useQuery({
    queryKey: ['logs', path, status, updated_at],
    queryFn: () => ok(api.GET('/v1/workspaces/{workspace}/operations/{id}/logs', { params: { path } })),
    placeholderData: keepPreviousData,
  });
  if (!data?.items.length) return <Problem error={error} />;
  return (
    <Section title={t('log.title')} lead={t('log.lead')}>
      {data.items.map(({ attempt, printed, stack, withheld, planning }) => (
        <Stack key={attempt} gap="xs">
          <Title order={3} size="h6">
            {t('log.attempt', { number: attempt })}
          </Title>
          {(withheld || planning) && <Text size="sm">{t(withheld ? 'log.withheld' : 'log.planning')}</Text>}
          {printed && <Lines text={printed} />}
          {stack && (
            <>
              <Text size="sm">{t('log.stack')}</Text>
              <Lines text={stack} />
            </>
          )}
        </Stack>
      ))}
    </Section>
  );
}
