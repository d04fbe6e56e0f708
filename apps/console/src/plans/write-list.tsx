import { Button, Checkbox, Stack, Text } from '@mantine/core';
import type { Write } from '@tokenward/api';
import { type ReactNode, useMemo, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Facts } from '../ui/page';
import { Verbatim } from '../ui/verbatim';
import { DeletesBadge, WriteBadge } from './counts';
import { groupsOf, type Tally, tally, targetOf, valuesIn } from './fields';
import { type Choosing, Clipped, Fold, Notes, Sentence, WriteRow } from './write-row';

/** A longer plan is grouped, and a smaller group is just listed. */
const MOST_UNGROUPED = { plan: 8, group: 3 };
const MOST_VALUES = 5;
const PAGE = 100;

interface Props {
  writes: Write[];
  choosing?: Choosing;
}

export function WriteList({ writes, choosing }: Props) {
  const groups = useMemo(
    () => (writes.length > MOST_UNGROUPED.plan ? groupsOf(writes) : writes.map((write) => [write])),
    [writes],
  );
  return (
    <ul className="rows">
      {groups.flatMap((group) =>
        group.length > MOST_UNGROUPED.group
          ? [<Alike key={group[0]?.id} writes={group} choosing={choosing} />]
          : group.map((write) => <WriteRow key={write.id} write={write} choosing={choosing} />),
      )}
    </ul>
  );
}

function Alike({ writes, choosing }: Props) {
  const { t } = useTranslation();
  const values = useMemo(() => valuesIn(writes), [writes]);
  const sentences = useMemo(() => tally(writes.map(({ sentence }) => sentence)), [writes]);
  const { method, sentence, state } = writes[0] as Write;
  const included = writes.filter(({ id }) => !choosing?.skipped.has(id)).length;
  const title = (
    <Text span size="sm" fw={500}>
      {writes.length} × <Sentence template={sentence.template} /> {method === 'DELETE' && <DeletesBadge />}
    </Text>
  );
  return (
    <Stack component="li" gap={6} className="write" data-deletes={method === 'DELETE' || undefined}>
      {choosing ? (
        <Checkbox
          label={title}
          checked={included > 0}
          indeterminate={included > 0 && included < writes.length}
          onChange={() => choosing.choose(writes, included === 0)}
        />
      ) : (
        <div>
          {title} <WriteBadge state={state} />
        </div>
      )}
      <Text size="xs" c="dimmed">
        <Verbatim>{targetOf(writes[0] as Write)}</Verbatim>
      </Text>
      <Text component="div" size="sm">
        <Values counts={sentences} show={(one) => <Sentence {...one} />} />
      </Text>
      {values.length > 0 && (
        <div className="panel" dir="ltr">
          <Facts facts={values.map((field) => [<Verbatim>{field.name}</Verbatim>, <Changes {...field} />])} />
        </div>
      )}
      <Notes writes={writes} />
      <Fold label={t('plan.each', { number: writes.length })}>
        {() => <Rows writes={writes} choosing={choosing} />}
      </Fold>
    </Stack>
  );
}

function Changes({ now, was }: { now: Tally; was: Tally }) {
  const list = (counts: Tally) => (
    <Values counts={counts} show={(value) => <Clipped value={value} most={300} />} />
  );
  if (now.length === 0 || was.length === 0) return list([...now, ...was]);
  return (
    <>
      <del>{list(was)}</del> → <ins>{list(now)}</ins>
    </>
  );
}

function Values<T>({ counts, show }: { counts: Tally<T>; show(value: T): ReactNode }) {
  const { t } = useTranslation();
  const shown = counts.length > MOST_VALUES ? counts.slice(0, 2) : counts;
  return (
    <>
      {shown.map(([value, count], index) => (
        <div key={index}>
          {show(value)} {counts.length > 1 && count > 1 && `× ${count}`}
        </div>
      ))}
      {shown !== counts && <b>{t('plan.otherValues', { number: counts.length - shown.length })}</b>}
    </>
  );
}

function Rows({ writes, choosing }: Props) {
  const { t } = useTranslation();
  const [shown, setShown] = useState(PAGE);
  return (
    <Stack gap="xs">
      <ul className="rows">
        {writes.slice(0, shown).map((write) => (
          <WriteRow key={write.id} write={write} choosing={choosing} />
        ))}
      </ul>
      {shown < writes.length && (
        <Button variant="default" onClick={() => setShown(shown + PAGE)}>
          {t('common.more')}
        </Button>
      )}
    </Stack>
  );
}
