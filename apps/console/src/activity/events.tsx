import type { AuditEntry } from '@tokenward/api';
import type { OperationStatus } from '@tokenward/contracts';
import { useTranslation } from 'react-i18next';
import en from '../locales/en/work.json';
import { Verbatim } from '../ui/verbatim';

type Details = AuditEntry['details'];

/** Details that are for machines, or that the title tells. They stay in the export. */
const UNSHOWN = [
  ...['fingerprint', 'digest', 'sha256', 'body_sha256', 'body_bytes', 'keyed'],
  ...['call', 'attempt', 'revoked_at_provider'],
];

/** Each detail that is an id, and the detail that holds its name. */
const NAME_OF = { actor: 'actor_name', person: 'email', key: 'name', file: 'name' };

export function isTrouble({ type, details }: AuditEntry): boolean {
  return /refused|failed|lost|uncertain/.test(type) || 'error' in details;
}

/** Gives the title of a type of event. */
export function useEventName(): (type: string, attempt?: string) => string {
  const { t } = useTranslation();
  return (type, attempt = '…') => {
    const [subject = '', verb = ''] = type.split('.');
    const key = `${subject}_${verb}`;
    if (subject === 'operation' && Object.hasOwn(en.status, verb))
      return t('event.operation_status', { status: t(`status.${verb as OperationStatus}`) });
    return Object.hasOwn(en.event, key) ? t(`event.${key as 'attempt_started'}`, { attempt }) : type;
  };
}

export function EventTitle({ entry: { type, details } }: { entry: AuditEntry }) {
  const { t } = useTranslation();
  const nameOf = useEventName();
  return type === 'integration.revocation_ended' && !details.revoked_at_provider
    ? t('event.integration_not_revoked')
    : nameOf(type, String(details.attempt));
}

/** An event's facts on one line, with people and keys by name. */
export function EventDetails({ entry }: { entry: AuditEntry }) {
  return <Verbatim>{describe(entry)}</Verbatim>;
}

/** Who did it, if anyone did. */
export function actorOf(entry: AuditEntry): { id: string; name: string }[] {
  const { actor } = entry.details;
  return typeof actor === 'string' ? [{ id: actor, name: String(withNames(entry).actor) }] : [];
}

function describe(entry: AuditEntry): string {
  const [{ type }, named] = [entry, withNames(entry)];
  const { method, host, path, ...others } = named;
  // Only a provider's events show these three apart. In others, such as a rule's, they are ordinary details.
  const rest = type.startsWith('provider.') ? others : named;
  // In this event `previous` is only a digest, which tells a reader nothing.
  if (type === 'assistant.installed') delete rest.previous;
  const facts = Object.entries(rest)
    .filter(
      ([name, value]) => !UNSHOWN.includes(name) && value !== null && value !== false && String(value) !== '',
    )
    .map(
      ([name, value]) =>
        `${name}: ${typeof value === 'object' && !Array.isArray(value) ? JSON.stringify(value) : value}`,
    );
  return [...(rest === others && method ? [`${method} ${host}${path}`] : []), ...facts].join(' · ');
}

/** Puts each name in the place of its id. The name that an event was made with comes before today's. */
function withNames({ details, names }: AuditEntry): Details {
  const nameOf = (value: unknown) =>
    typeof value === 'string' && Object.hasOwn(names, value) ? names[value] : value;
  const named: Details = Object.fromEntries(
    Object.entries(details).map(([name, value]) => [
      name,
      Array.isArray(value) ? value.map(nameOf) : nameOf(value),
    ]),
  );
  for (const [id, name] of Object.entries(NAME_OF)) {
    if (!details[id] || !details[name]) continue;
    named[id] = details[name];
    named[name] = null;
  }
  return named;
}
