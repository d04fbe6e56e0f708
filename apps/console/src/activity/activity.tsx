import { Anchor, Card, Group, Stack } from '@mantine/core';
import { useInfiniteQuery } from '@tanstack/react-query';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { api, ok } from '../api/client';
import { LIVE_MS } from '../api/queries';
import { Approver, Counts } from '../plans/counts';
import { useWorkspace } from '../shell/workspace';
import { Loaded } from '../ui/loaded';
import { Page, RoutedTabs, Row } from '../ui/page';
import { StatusBadge } from '../ui/status';
import { Time } from '../ui/time';
import { Verbatim } from '../ui/verbatim';
import { Audit } from './audit';
import { Chart } from './chart';
import { Filters, useFilter } from './filters';
import { More, paged } from './paging';

export function Activity({ params }: { params: { tab?: string } }) {
  const { t } = useTranslation();
  const { workspace } = useWorkspace();
  return (
    <Page title={t('activity.title')} lead={t('activity.lead')}>
      <RoutedTabs
        base="/activity"
        tab={params.tab}
        tabs={{
          operations: [
            t('activity.operations'),
            <>
              <Chart />
              <Operations />
            </>,
          ],
          audit: [
            t('audit.title'),
            <Audit workspace={workspace.id} title={t('audit.title')} lead={t('audit.lead')} />,
          ],
        }}
      />
    </Page>
  );
}

function Operations() {
  const { t } = useTranslation();
  const { path } = useWorkspace();
  const filter = useFilter();
  const operations = useInfiniteQuery({
    ...paged((cursor) =>
      ok(
        api.GET('/v1/workspaces/{workspace}/operations', {
          params: { path, query: { ...filter, cursor, limit: '25' } },
        }),
      ),
    ),
    queryKey: ['operations', path, filter],
    refetchInterval: 2 * LIVE_MS,
  });

  return (
    <Card>
      <Stack>
        <Filters />
        <Loaded query={operations} empty={t('activity.empty')}>
          {(items) => (
            <ul className="rows">
              {items.map(({ id, assistant, action, status, caller, created_at, ...written }) => (
                <Row
                  key={id}
                  title={
                    <Anchor component={Link} to={`/operations/${id}`} inherit>
                      <Verbatim>{`${assistant}/${action}`}</Verbatim>
                    </Anchor>
                  }
                  detail={
                    <>
                      <bdi>{caller.kind === 'verifier' ? t('caller.verifier') : caller.name}</bdi> ·{' '}
                      <Time at={created_at} />
                      {written.first_write && (
                        <Group gap="xs" mt={4} style={{ rowGap: 4 }}>
                          <Verbatim prose>{written.first_write}</Verbatim>
                          <Counts counts={written.write_counts} />
                          {written.approved_by.map((by) => (
                            <Approver key={by.person ?? by.rule} by={by} />
                          ))}
                        </Group>
                      )}
                    </>
                  }
                >
                  <StatusBadge status={status} />
                </Row>
              ))}
            </ul>
          )}
        </Loaded>
        <More query={operations} />
      </Stack>
    </Card>
  );
}
