import type { AuditEntry } from '@tokenward/api';
import type { OperationStatus } from '@tokenward/contracts';
import { useTranslation } from 'react-i18next';
import { useKeys, usePeople } from '../api/queries';
import en from '../locales/en.json';
import { Verbatim } from '../ui/verbatim';

/** Details that are for machines: they stay in the export. */
const UNSHOWN = ['fingerprint', 'digest', 'previous', 'sha256', 'call', 'attempt', 'method', 'host', 'path'];

export function isTrouble({ type, details }: AuditEntry): boolean {
  return /refused|failed|lost|uncertain/.test(type) || 'error' in details;
}

export function EventTitle({ entry: { type, details } }: { entry: AuditEntry }) {
  const { t } = useTranslation();
  const [subject = '', verb = ''] = type.split('.');
  const key = `${subject}_${verb}`;
  if (subject === 'operation' && Object.hasOwn(en.status, verb))
    return t('event.operation_status', { status: t(`status.${verb as OperationStatus}`) });
  return Object.hasOwn(en.event, key)
    ? t(`event.${key as 'attempt_started'}`, { attempt: String(details.attempt) })
    : type;
}

/** An event's facts on one line, with people and keys by name. */
export function EventDetails({ entry: { details } }: { entry: AuditEntry }) {
  const named = [
    ...(usePeople().data ?? []).map(({ id, email }) => [id, email]),
    ...(useKeys().data ?? []).map(({ id, name }) => [id, name]),
  ];
  const shown = (value: unknown) => named.find(([id]) => id === value)?.[1] ?? String(value);
  const call =
    'method' in details ? [`${shown(details.method)} ${shown(details.host)}${shown(details.path)}`] : [];
  const rest = Object.entries(details).filter(
    ([name, value]) => !UNSHOWN.includes(name) && value !== null && value !== false && String(value) !== '',
  );
  return (
    <Verbatim>{[...call, ...rest.map(([name, value]) => `${name}: ${shown(value)}`)].join(' · ')}</Verbatim>
  );
}
