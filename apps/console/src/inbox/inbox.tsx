import { Alert, Anchor, VisuallyHidden } from '@mantine/core';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { useNeeding } from '../api/queries';
import { Loaded } from '../ui/loaded';
import { Page } from '../ui/page';
import { Warning } from '../ui/warning';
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
    <Warning
      title={t('inbox.uncertain', { number })}
      link={{ to: '/activity?status=uncertain', label: t('inbox.settleThem') }}
    />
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
