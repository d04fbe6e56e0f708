import { Badge } from '@mantine/core';
import type { OperationStatus } from '@tokenward/contracts';
import { useTranslation } from 'react-i18next';

export const STATUS_COLOURS: Record<OperationStatus, string> = {
  queued: 'gray',
  running: 'indigo',
  waiting: 'yellow',
  succeeded: 'green',
  failed: 'red',
  denied: 'gray',
  expired: 'gray',
  cancelled: 'gray',
  uncertain: 'orange',
  partial: 'orange',
};

export function StatusBadge({ status }: { status: OperationStatus }) {
  const { t } = useTranslation();
  return <Badge color={STATUS_COLOURS[status]}>{t(`status.${status}`)}</Badge>;
}
