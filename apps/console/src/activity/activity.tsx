import { Anchor, Card, Group, NativeSelect, Stack } from '@mantine/core';
import { useInfiniteQuery } from '@tanstack/react-query';
import type { OperationStatus } from '@tokenward/contracts';
import { useTranslation } from 'react-i18next';
import { Link, useSearchParams } from 'wouter';
import { api, ok } from '../api/client';
import { LIVE_MS, useAssistants } from '../api/queries';
import { useWorkspace } from '../shell/workspace';
import { Loaded } from '../ui/loaded';
import { Page, RoutedTabs, Row } from '../ui/page';
import { STATUS_COLOURS, StatusBadge } from '../ui/status';
import { Time } from '../ui/time';
import { Verbatim } from '../ui/verbatim';
import { Audit } from './audit';
import { Chart } from './chart';
import { More, paged } from './paging';

const STATUSES = Object.keys(STATUS_COLOURS) as OperationStatus[];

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
  const [search, setSearch] = useSearchParams();
  const assistants = useAssistants().data ?? [];
  const filter = {
    status: STATUSES.find((status) => status === search.get('status')),
    assistant: search.get('assistant') || undefined,
    action: search.get('action') || undefined,
  };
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

  const select = (name: keyof typeof filter, options: { value: string; label: string }[]) => (
    <NativeSelect
      label={t(`operation.${name}`)}
      flex="1 1 8rem"
      value={filter[name] ?? ''}
      data={[{ value: '', label: t('common.all') }, ...options]}
      onChange={({ target }) => {
        const next = { ...filter, ...(name === 'assistant' && { action: undefined }), [name]: target.value };
        setSearch(
          Object.entries(next).filter((entry): entry is [string, string] => Boolean(entry[1])),
          { replace: true },
        );
      }}
    />
  );
  const byId = (things: { id: string }[] = []) => things.map(({ id }) => ({ value: id, label: id }));

  return (
    <Card>
      <Stack>
        <Group>
          {select(
            'status',
            STATUSES.map((value) => ({ value, label: t(`status.${value}`) })),
          )}
          {select('assistant', byId(assistants))}
          {filter.assistant &&
            select('action', byId(assistants.find(({ id }) => id === filter.assistant)?.actions))}
        </Group>
        <Loaded query={operations} empty={t('activity.empty')}>
          {(items) => (
            <ul className="rows">
              {items.map(({ id, assistant, action, status, caller, created_at }) => (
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
