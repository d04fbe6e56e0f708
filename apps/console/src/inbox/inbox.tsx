import { Alert, Anchor, VisuallyHidden } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { useNeeding } from '../api/queries';
import { Loaded } from '../ui/loaded';
import { Page } from '../ui/page';
import { Cards } from './cards';

export function Inbox() {
  const { t } = useTranslation();
  const waiting = useNeeding('waiting');
  return (
    <Page title={t('inbox.title')} lead={t('inbox.lead')}>
      <VisuallyHidden role="status">
        {waiting.data && t('inbox.waiting', { number: waiting.data.length })}
      </VisuallyHidden>
      <Uncertain />
      <Loaded query={waiting}>{(operations) => <Cards operations={operations} />}</Loaded>
    </Page>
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
