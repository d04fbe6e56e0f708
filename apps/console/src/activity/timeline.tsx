import { Text, Timeline } from '@mantine/core';
import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import type { Operation } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { useWorkspace } from '../shell/workspace';
import { Loaded } from '../ui/loaded';
import { Section } from '../ui/page';
import { Time } from '../ui/time';
import { EventDetails, EventTitle, isTrouble } from './events';
import { More, paged } from '../ui/paging';

export function OperationTimeline({ operation: { id, status, updated_at } }: { operation: Operation }) {
  const { t } = useTranslation();
  const { path } = useWorkspace();
  const events = useInfiniteQuery({
    ...paged((cursor) =>
      ok(
        api.GET('/v1/workspaces/{workspace}/audit', {
          params: { path, query: { operation: id, cursor, limit: '1000' } },
        }),
      ),
    ),
    queryKey: ['timeline', path, id, status, updated_at],
    placeholderData: keepPreviousData,
  });
  return (
    <Section title={t('operation.timeline')}>
      <Loaded query={events}>
        {(entries) => (
          <Timeline active={entries.length} bulletSize={14} lineWidth={2}>
            {entries.map((entry) => (
              <Timeline.Item
                key={entry.id}
                color={isTrouble(entry) ? 'red' : undefined}
                title={
                  <Text span size="sm" fw={500}>
                    <EventTitle entry={entry} />
                  </Text>
                }
              >
                <Text size="sm" c="dimmed">
                  <EventDetails entry={entry} />
                </Text>
                <Text size="xs" c="dimmed">
                  <Time at={entry.at} />
                </Text>
              </Timeline.Item>
            ))}
          </Timeline>
        )}
      </Loaded>
      <More query={events} />
    </Section>
  );
}
