import { Group, NativeSelect, TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import type { OperationStatus } from '@tokenward/contracts';
import { useTranslation } from 'react-i18next';
import { useSearchParams } from 'wouter';
import { useAssistants, useKeys, usePeople } from '../api/queries';
import { STATUS_COLOURS } from '../ui/status';

const STATUSES = Object.keys(STATUS_COLOURS) as OperationStatus[];

/** The API's query for the filters in the address. A day is the reader's own. */
export function useFilter() {
  const [search] = useSearchParams();
  const given = (name: string) => search.get(name) || undefined;
  const since = new Date(`${given('day')}T00:00`);
  const until = new Date(new Date(since).setDate(since.getDate() + 1));
  return {
    status: STATUSES.find((status) => status === given('status')),
    wrote: (['true', 'false'] as const).find((value) => value === given('wrote')),
    ...{ assistant: given('assistant'), action: given('action'), caller: given('caller'), q: given('q') },
    ...(!Number.isNaN(Number(since)) && { since: since.toISOString(), until: until.toISOString() }),
  };
}

export function Filters() {
  const { t } = useTranslation();
  const [search, setSearch] = useSearchParams();
  const [assistants, keys, people] = [
    useAssistants().data ?? [],
    useKeys().data ?? [],
    usePeople().data ?? [],
  ];
  const chosen = assistants.find(({ id }) => id === search.get('assistant'));

  function set(name: string, value: string): void {
    const next = {
      ...Object.fromEntries(search),
      ...(name === 'assistant' && { action: '' }),
      [name]: value,
    };
    setSearch(
      Object.entries(next).filter(([, given]) => given),
      { replace: true },
    );
  }
  const setSoon = useDebouncedCallback(set, 300);
  const select = (name: string, label: string, options: { value: string; label: string }[]) => (
    <NativeSelect
      label={label}
      flex="1 1 8rem"
      value={search.get(name) ?? ''}
      data={[{ value: '', label: t('common.all') }, ...options]}
      onChange={({ target }) => set(name, target.value)}
    />
  );
  const byId = (things: { id: string }[]) => things.map(({ id }) => ({ value: id, label: id }));
  const callers = [
    ...keys.map(({ id, name }) => ({ value: id, label: name })),
    ...people.map(({ id, email }) => ({ value: id, label: email })),
  ];

  return (
    <Group>
      {select(
        'status',
        t('operation.status'),
        STATUSES.map((value) => ({ value, label: t(`status.${value}`) })),
      )}
      {select('assistant', t('operation.assistant'), byId(assistants))}
      {chosen && select('action', t('operation.action'), byId(chosen.actions))}
      {select('caller', t('operation.caller'), callers)}
      {select('wrote', t('write.title'), [
        { value: 'true', label: t('activity.wrote') },
        { value: 'false', label: t('activity.wroteNothing') },
      ])}
      <TextInput
        type="date"
        label={t('activity.day')}
        flex="1 1 8rem"
        value={search.get('day') ?? ''}
        onChange={({ target }) => set('day', target.value)}
      />
      <TextInput
        type="search"
        label={t('activity.search')}
        flex="1 1 8rem"
        maxLength={200}
        defaultValue={search.get('q') ?? ''}
        onChange={({ target }) => setSoon('q', target.value)}
      />
    </Group>
  );
}
