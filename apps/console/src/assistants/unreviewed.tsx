import type { Assistant } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { Warning } from '../ui/warning';
import { aliasOf, installPage } from './alias';
import { useMayChange } from './may-change';

/** For wherever a person may give an Assistant a credential. It shows nothing for one that was reviewed. */
export function Unreviewed({ assistant }: { assistant: Assistant }) {
  const { t } = useTranslation();
  const mayChange = useMayChange(assistant);
  if (assistant.reviewed) return null;
  const to = installPage({ digest: assistant.digest, as: aliasOf(assistant) });
  return (
    <Warning title={t('review.unreviewed')} link={mayChange ? { to, label: t('review.open') } : undefined}>
      {t(mayChange ? 'review.unreviewedLead' : 'again.askForReview')}
    </Warning>
  );
}
