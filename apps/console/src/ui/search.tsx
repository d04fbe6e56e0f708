import { Select, TextInput } from '@mantine/core';
import { useDebouncedCallback, useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';

const TYPING_MS = 300;
const NO_CHOICE = '*';

export interface Option {
  value: string;
  label: string;
}

/** Finds the first few options that hold a text. `key` tells its results from those of any other. */
export interface Finder {
  key: unknown[];
  find(text: string): Promise<Option[]>;
}

/** The field above a list that the server searches. */
export function SearchField({ initial, onSearch }: { initial?: string; onSearch(text: string): void }) {
  const { t } = useTranslation();
  const searchSoon = useDebouncedCallback(onSearch, TYPING_MS);
  return (
    <TextInput
      type="search"
      label={t('activity.search')}
      flex="1 1 8rem"
      defaultValue={initial}
      onChange={({ target }) => searchSoon(target.value.trim())}
    />
  );
}

/** What a Mantine picker needs to get its options from the server, which is asked only once it is opened. */
export function useFound({ key, find }: Finder, typed: string) {
  const { t } = useTranslation();
  const [text] = useDebouncedValue(typed.trim(), TYPING_MS);
  const [wanted, setWanted] = useState(false);
  const { data, error } = useQuery({
    queryKey: [...key, text],
    queryFn: () => find(text),
    enabled: wanted,
    placeholderData: keepPreviousData,
  });
  const picker = {
    searchable: true,
    onDropdownOpen: () => setWanted(true),
    filter: <Options,>({ options }: { options: Options }) => options,
    nothingFoundMessage: t(data ? 'search.nothing' : 'common.loading'),
    error: error && t('search.failed'),
  };
  return { found: data ?? [], picker };
}

interface SearchSelectProps {
  label: string;
  /** What it means to choose nothing. */
  none: string;
  finder: Finder;
  /** Options that the server would not find. */
  others?: Option[];
  value: string | undefined;
  onChange(value: string | undefined): void;
}

/** One choice, or none, of perhaps thousands. */
export function SearchSelect({ label, none, finder, others = [], value, onChange }: SearchSelectProps) {
  const [search, setSearch] = useState('');
  const [picked, setPicked] = useState<Option>();
  const chosen =
    value && ([picked, ...others].find((one) => one?.value === value) ?? { value, label: value });
  const typed = chosen && chosen.label === search ? '' : search;
  const { found, picker } = useFound(finder, typed);
  const options = [
    ...(chosen ? [{ value: NO_CHOICE, label: none }, chosen] : []),
    ...found,
    ...others.filter((other) => other.label.toLowerCase().includes(typed.trim().toLowerCase())),
  ];
  return (
    <Select
      {...picker}
      label={label}
      placeholder={none}
      data={options.filter((one, at) => options.findIndex((other) => other.value === one.value) === at)}
      value={value ?? null}
      allowDeselect={false}
      searchValue={search}
      onSearchChange={setSearch}
      onFocus={({ target }) => target.select()}
      onChange={(next, option) => {
        setPicked(option ?? undefined);
        onChange(next === null || next === NO_CHOICE ? undefined : next);
      }}
    />
  );
}
