import { Box, Group, NativeSelect, TextInput } from '@mantine/core';
import { AUDIT_EVENT_TYPES, OPERATION_STATUSES } from '@tokenward/contracts';
import { useTranslation } from 'react-i18next';
import { useSearchParams } from 'wouter';
import { useActorFinder } from '../api/finders';
import { useAssistants } from '../api/queries';
import { type Option, SearchField, SearchSelect } from '../ui/search';
import { spelledOut } from '../ui/verbatim';
import { useEventName } from './events';

type Actor = { id: string; name: string };

/** The filters are in the address, so a view can be linked to. */
function useFilters() {
  const [search, setSearch] = useSearchParams();
  const given = (name: string) => search.get(name) || undefined;
  function set(changes: Record<string, string>): void {
    const next = Object.entries({ ...Object.fromEntries(search), ...changes }).filter(([, value]) => value);
    setSearch(next, { replace: true });
  }
  // A day begins in the reader's time zone.
  const since = new Date(`${given('day')}T00:00`);
  const until = new Date(new Date(since).setDate(since.getDate() + 1));
  const day = !Number.isNaN(Number(since)) && { since: since.toISOString(), until: until.toISOString() };
  return { given, set, common: { q: given('q'), ...day } };
}

export function useOperationQuery() {
  const { given, common } = useFilters();
  return {
    status: OPERATION_STATUSES.find((status) => status === given('status')),
    wrote: (['true', 'false'] as const).find((value) => value === given('wrote')),
    ...{ assistant: given('assistant'), action: given('action'), caller: given('caller'), ...common },
  };
}

export function useAuditQuery() {
  const { given, common } = useFilters();
  return { type: AUDIT_EVENT_TYPES.find((type) => type === given('type')), actor: given('actor'), ...common };
}

/** `callers` are those in the list, whose keys may be gone by now. */
export function OperationFilters({ callers }: { callers: Actor[] }) {
  const { t } = useTranslation();
  const { given } = useFilters();
  const assistants = useAssistants().data ?? [];
  const actions = assistants.find(({ id }) => id === given('assistant'))?.actions ?? [];
  const byId = (things: { id: string }[]) => things.map(({ id }) => ({ value: id, label: id }));
  return (
    <Group gap="xs" align="end">
      <Who name="caller" label={t('operation.caller')} others={callers} />
      <Choice
        name="wrote"
        label={t('write.title')}
        options={[
          { value: 'true', label: t('activity.wrote') },
          { value: 'false', label: t('activity.wroteNothing') },
        ]}
      />
      <Choice
        name="status"
        label={t('operation.status')}
        options={OPERATION_STATUSES.map((value) => ({ value, label: t(`status.${value}`) }))}
      />
      <Choice name="assistant" label={t('operation.assistant')} options={byId(assistants)} clears="action" />
      {(given('assistant') ?? given('action')) && (
        <Choice name="action" label={t('operation.action')} options={byId(actions)} />
      )}
      <DayAndText />
    </Group>
  );
}

/** The installation's log has no workspace whose keys and people could be offered. */
export function AuditFilters({ workspace, actors }: { workspace?: string; actors: Actor[] }) {
  const { t } = useTranslation();
  const nameOf = useEventName();
  return (
    <Group gap="xs" align="end">
      {workspace && <Who name="actor" label={t('audit.actor')} others={actors} />}
      <Choice
        name="type"
        label={t('audit.event')}
        options={AUDIT_EVENT_TYPES.map((value) => ({ value, label: nameOf(value) }))}
      />
      <DayAndText />
    </Group>
  );
}

function Choice({
  name,
  label,
  options,
  clears,
}: {
  name: string;
  label: string;
  options: Option[];
  clears?: string;
}) {
  const { t } = useTranslation();
  const { given, set } = useFilters();
  const value = given(name) ?? '';
  const all = [{ value: '', label: t('common.all') }, ...options];
  return (
    <NativeSelect
      label={label}
      flex="1 1 8rem"
      value={value}
      // Without this, a filter on something that is gone would read "All".
      data={all.some((option) => option.value === value) ? all : [...all, { value, label: value }]}
      onChange={({ target }) => set({ [name]: target.value, ...(clears && { [clears]: '' }) })}
    />
  );
}

function Who({ name, label, others }: { name: string; label: string; others: Actor[] }) {
  const { t } = useTranslation();
  const { given, set } = useFilters();
  return (
    <Box flex="1 1 8rem">
      <SearchSelect
        label={label}
        none={t('common.all')}
        finder={useActorFinder()}
        others={others.map((other) => ({ value: other.id, label: spelledOut(other.name) }))}
        value={given(name)}
        onChange={(value = '') => set({ [name]: value })}
      />
    </Box>
  );
}

function DayAndText() {
  const { t } = useTranslation();
  const { given, set } = useFilters();
  return (
    <>
      <TextInput
        type="date"
        label={t('activity.day')}
        flex="1 1 8rem"
        value={given('day') ?? ''}
        onChange={({ target }) => set({ day: target.value })}
      />
      <SearchField initial={given('q')} onSearch={(q) => set({ q })} />
    </>
  );
}
