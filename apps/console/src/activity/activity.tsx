import { Anchor, Card, Stack } from '@mantine/core';
import { useInfiniteQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { ModeBadge } from '../accounts/mode';
import { api, ok } from '../api/client';
import { LIVE_MS } from '../api/queries';
import { Written } from '../plans/counts';
import { useWorkspace } from '../shell/workspace';
import { useAttention } from '../ui/focus';
import { Loaded } from '../ui/loaded';
import { Page, RoutedTabs, Row } from '../ui/page';
import { StatusBadge } from '../ui/status';
import { Time } from '../ui/time';
import { Verbatim } from '../ui/verbatim';
import { Audit } from './audit';
import { callerLabel } from './caller';
import { Chart } from './chart';
import { OperationFilters, useOperationQuery } from './filters';
import { More, paged } from '../ui/paging';

export function Activity({ params }: { params: { tab?: string } }) {
  const { t } = useTranslation();
  const { workspace, isMember } = useWorkspace();
  if (!isMember)
    return (
      <Page title={t('activity.title')} lead={t('personal.activityLead')}>
        <Operations />
      </Page>
    );
  return (
    <Page title={t('activity.title')} lead={t('activity.lead')}>
      <RoutedTabs
        base="/activity"
        tab={params.tab}
        tabs={{
          operations: [t('activity.operations'), <Operations />],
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
  const { path, isMember } = useWorkspace();
  const filter = useOperationQuery();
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
  // Someone who follows a link to a filtered list has come for that list.
  const [sought] = useState(() => Object.values(filter).some(Boolean));
  const [arrived, setArrived] = useState(false);
  if (operations.data && !arrived) setArrived(true);
  const list = useAttention(sought && arrived);

  return (
    <>
      {isMember && !sought && <Chart />}
      <Card>
        <Stack>
          <OperationFilters
            callers={
              operations.data?.flatMap(({ caller }) =>
                caller.kind === 'verifier' ? [] : { id: caller.id, name: callerLabel(caller) },
              ) ?? []
            }
          />
          <div ref={list} tabIndex={-1} role="group" aria-label={t('activity.operations')}>
            <Loaded query={operations} empty={t('activity.empty')}>
              {(items) => (
                <ul className="rows">
                  {items.map((operation) => (
                    <Row
                      key={operation.id}
                      title={
                        <>
                          <Anchor component={Link} to={`/operations/${operation.id}`} inherit>
                            <Verbatim>{`${operation.assistant}/${operation.action}`}</Verbatim>
                          </Anchor>
                          <StatusBadge operation={operation} />
                          {operation.personal && <ModeBadge mode="personal" />}
                        </>
                      }
                      detail={
                        <>
                          <bdi>
                            {operation.caller.kind === 'verifier'
                              ? t('caller.verifier')
                              : operation.caller.name}
                          </bdi>{' '}
                          {operation.caller.person && (
                            <>
                              · <Verbatim>{operation.caller.person}</Verbatim>{' '}
                            </>
                          )}
                          · <Time at={operation.created_at} />
                          <Written operation={operation} />
                        </>
                      }
                    />
                  ))}
                </ul>
              )}
            </Loaded>
          </div>
          <More query={operations} />
        </Stack>
      </Card>
    </>
  );
}
