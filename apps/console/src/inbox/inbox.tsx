import { Alert, Anchor } from '@mantine/core';
import { useInfiniteQuery } from '@tanstack/react-query';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { More, paged } from '../ui/paging';
import { api, ok } from '../api/client';
import { useNeeding } from '../api/live';
import { useWorkspace } from '../shell/workspace';
import { Loaded } from '../ui/loaded';
import { Page } from '../ui/page';
import { Warning } from '../ui/warning';
import { Cards } from './cards';

export function Inbox() {
  const { t } = useTranslation();
  const { path } = useWorkspace();
  // The oldest first, so that a new request pushes none off the page.
  const query = { status: 'waiting', withheld: 'false', order: 'oldest', limit: '20' } as const;
  const waiting = useInfiniteQuery({
    ...paged((cursor) =>
      ok(api.GET('/v1/workspaces/{workspace}/operations', { params: { path, query: { ...query, cursor } } })),
    ),
    queryKey: ['waiting', path],
  });
  return (
    <Page title={t('inbox.title')} lead={t('inbox.lead')}>
      <Uncertain />
      <Loaded query={waiting}>{(operations) => <Cards operations={operations} />}</Loaded>
      <More query={waiting} />
    </Page>
  );
}

function Uncertain() {
  const { t } = useTranslation();
  const number = useNeeding().uncertain;
  return number ? (
    <Warning
      title={t('inbox.uncertain', { number })}
      link={{ to: '/activity?status=uncertain', label: t('inbox.settleThem') }}
    />
  ) : null;
}

export function NeedsAttention() {
  const { t } = useTranslation();
  const number = useNeeding().waiting;
  return (
    <>
      {number > 0 && (
        <Alert title={t('inbox.waiting', { number })}>
          <Anchor component={Link} to="/inbox" size="sm" underline="always">
            {t('inbox.open')}
          </Anchor>
        </Alert>
      )}
      <Uncertain />
    </>
  );
}
