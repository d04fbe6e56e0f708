import { Badge } from '@mantine/core';
import { useTranslation } from 'react-i18next';
import type { Status } from '../api/types';

export const STATUS_COLOURS: Record<Status, string> = {
  queued: 'gray',
  running: 'indigo',
  waiting: 'yellow',
  succeeded: 'green',
  failed: 'red',
  denied: 'gray',
  expired: 'gray',
  cancelled: 'gray',
  uncertain: 'orange',
};

export function StatusBadge({ status }: { status: Status }) {
  const { t } = useTranslation();
  return <Badge color={STATUS_COLOURS[status]}>{t(`status.${status}`)}</Badge>;
}
