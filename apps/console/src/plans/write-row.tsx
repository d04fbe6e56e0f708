import { Checkbox, Group, Stack, Text } from '@mantine/core';
import type { Write } from '@tokenward/api';
import { Fragment, type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Facts } from '../ui/page';
import { Tree, Value, Verbatim } from '../ui/verbatim';
import { Approver, DeletesBadge, WriteBadge } from './counts';
import { type Field, fieldsOf, notesOf } from './fields';
import { MailView } from './mail';

/** Of one value on the card. The raw request has all of it. */
const LONGEST_VALUE = 5_000;
/** Of one in mail that has no view of its own, where it may be the list of recipients. */
const LONGEST_IN_MAIL = 1_000_000;

/** Our words in the reader's language, with the provider's and the Action's set apart. Without `values`, the pattern alone. */
export function Sentence({
  template,
  values,
}: Pick<Write['sentence'], 'template'> & Partial<Write['sentence']>) {
  const { i18n } = useTranslation();
  const titles: Record<string, string> = i18n.getResource(i18n.language, 'translation', 'titles') ?? {};
  const words = (Object.hasOwn(titles, template) && titles[template]) || template;
  return words
    .split(/\{([?+]?[\w.-]+)\}/)
    .map((part, index) => (
      <Fragment key={index}>
        {index % 2 === 0 ? part : values ? <Verbatim>{values[part] ?? ''}</Verbatim> : '…'}
      </Fragment>
    ));
}

export function Clipped({ value, most = LONGEST_VALUE }: { value: unknown; most?: number }) {
  const { t } = useTranslation();
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  if (text.length <= most) return <Tree value={value} />;
  return (
    <>
      <Verbatim>{text.slice(0, most)}</Verbatim>{' '}
      <mark>{t('plan.clipped', { number: text.length - most })}</mark>
    </>
  );
}

function Change({ field, most }: { field: Field; most?: number }) {
  const { now, was } = field;
  if (!('now' in field)) return <Clipped value={was} />;
  if (was === undefined || JSON.stringify(was) === JSON.stringify(now))
    return <Clipped value={now} most={most} />;
  return (
    <>
      <del>
        <Clipped value={was} />
      </del>{' '}
      →{' '}
      <ins>
        <Clipped value={now} />
      </ins>
    </>
  );
}

/** Its content is made only once it is opened, as a plan may have thousands. */
export function Fold({ label, children }: { label: string; children(): ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{label}</summary>
      {open && children()}
    </details>
  );
}

function Raw({ write: { method, url, headers, body, digest, before } }: { write: Write }) {
  const { t } = useTranslation();
  const head = [`${method} ${url}`, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)];
  return (
    <Stack gap="xs">
      <Value
        value={[
          ...head,
          ...(body === undefined ? [] : ['', body]),
          ...(digest ? ['', `SHA-256 ${digest}`] : []),
        ].join('\n')}
      />
      {before !== undefined && (
        <>
          <Text size="sm">{t('plan.before')}</Text>
          <Value value={before} />
        </>
      )}
    </Stack>
  );
}

/** The writes of a group have the same notes. */
export function Notes({ writes }: { writes: Write[] }) {
  const { t } = useTranslation();
  const number = writes.reduce((sum, { bytes = 0 }) => sum + bytes, 0);
  const notes = notesOf(writes[0] as Write).map((note) => t(`plan.${note}`, { number }));
  return notes.length > 0 && <Text size="sm">{notes.join(' ')}</Text>;
}

export interface Choosing {
  skipped: ReadonlySet<string>;
  choose(writes: Write[], included: boolean): void;
}

export function WriteRow({ write, choosing }: { write: Write; choosing?: Choosing }) {
  const { t } = useTranslation();
  const { id, method, sentence, state, status, approved_by } = write;
  const fields = fieldsOf(write);
  const most = write.mail_warning && !write.mail_source ? LONGEST_IN_MAIL : undefined;
  const included = !choosing?.skipped.has(id);
  const title = (
    <Text span size="sm" fw={500} td={included ? undefined : 'line-through'}>
      <Sentence {...sentence} /> {method === 'DELETE' && <DeletesBadge />}
    </Text>
  );
  return (
    <Stack component="li" gap={6} className="write" data-deletes={method === 'DELETE' || undefined}>
      {choosing ? (
        <Checkbox
          label={title}
          checked={included}
          onChange={({ target }) => choosing.choose([write], target.checked)}
        />
      ) : (
        <>
          {title}
          <Group gap="xs" fz="sm">
            <WriteBadge state={state} />
            {status && `HTTP ${status}`}
            {approved_by && <Approver by={approved_by} />}
          </Group>
        </>
      )}
      <MailView write={write} />
      {fields.length > 0 && (
        <div className="panel" dir="ltr">
          <Facts
            facts={fields.map((field) => [
              <Verbatim>{field.name}</Verbatim>,
              <Change field={field} most={most} />,
            ])}
          />
        </div>
      )}
      <Notes writes={[write]} />
      <Fold label={t('plan.raw')}>{() => <Raw write={write} />}</Fold>
    </Stack>
  );
}
