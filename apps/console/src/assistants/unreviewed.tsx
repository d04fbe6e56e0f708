import type { Assistant } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { Warning } from '../ui/warning';

/** For wherever a person may give an Assistant a credential. It shows nothing for one that was reviewed. */
export function Unreviewed({ assistant: { reviewed, digest } }: { assistant: Assistant }) {
  const { t } = useTranslation();
  if (reviewed) return null;
  return (
    <Warning
      title={t('review.unreviewed')}
      link={{ to: `/install?digest=${digest}`, label: t('review.open') }}
    >
      {t('review.unreviewedLead')}
    </Warning>
  );
}
