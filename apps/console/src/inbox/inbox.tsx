import { Alert, Anchor, Card, VisuallyHidden } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { useNeeding, useOperation } from '../api/queries';
import { Empty, Loaded } from '../ui/loaded';
import { Page } from '../ui/page';
import { RequestCard } from './request-card';

export function Inbox() {
  const { t } = useTranslation();
  const waiting = useNeeding('waiting');
  return (
    <Page title={t('inbox.title')} lead={t('inbox.lead')}>
      <VisuallyHidden role="status">
        {waiting.data && t('inbox.waiting', { number: waiting.data.length })}
      </VisuallyHidden>
      <Uncertain />
      <Loaded query={waiting}>
        {(operations) =>
          operations.length === 0 ? (
            <Card>
              <Empty>{t('inbox.empty')}</Empty>
            </Card>
          ) : (
            // Oldest first, so that a new card never slides in under the person's finger.
            operations
              .toReversed()
              .map(({ id, updated_at }) => <Waiting key={id} id={id} version={updated_at} />)
          )
        }
      </Loaded>
    </Page>
  );
}

function Waiting({ id, version }: { id: string; version: string }) {
  return (
    <Loaded query={useOperation(id, version)}>{(operation) => <RequestCard operation={operation} />}</Loaded>
  );
}

function Uncertain() {
  const { t } = useTranslation();
  const number = useNeeding('uncertain').data?.length;
  return number ? (
    <Alert color="orange" icon={<TriangleAlert size={18} />} title={t('inbox.uncertain', { number })}>
      <Anchor component={Link} to="/activity?status=uncertain" size="sm" underline="always">
        {t('inbox.settleThem')}
      </Anchor>
    </Alert>
  ) : null;
}

export function NeedsAttention() {
  const { t } = useTranslation();
  const number = useNeeding('waiting').data?.length ?? 0;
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
