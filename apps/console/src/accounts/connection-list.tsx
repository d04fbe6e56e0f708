import { Anchor, Badge, Group, NativeSelect } from '@mantine/core';
import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import type { Connection } from '@tokenward/api';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { api, ok } from '../api/client';
import type { Mode } from '../assistants/policy';
import { useWorkspace } from '../shell/workspace';
import { Loaded } from '../ui/loaded';
import { Row, Section } from '../ui/page';
import { More, PAGE, paged } from '../ui/paging';
import { SearchField } from '../ui/search';
import { Time } from '../ui/time';
import { leftToRight, Verbatim } from '../ui/verbatim';
import { ModeBadge } from './mode';

const MODES: Mode[] = ['shared', 'personal'];

export function useConnections(filter: { q?: string; mode?: Mode; person?: string }) {
  const { path } = useWorkspace();
  return useInfiniteQuery({
    ...paged((cursor) =>
      ok(
        api.GET('/v1/workspaces/{workspace}/connections', {
          params: { path, query: { ...filter, ...PAGE, cursor } },
        }),
      ),
    ),
    queryKey: ['connections', path, filter],
    placeholderData: keepPreviousData,
  });
}

export function ConnectionList() {
  const { t } = useTranslation();
  const { workspace, isMember } = useWorkspace();
  const [q, setQ] = useState('');
  const [mode, setMode] = useState<Mode>();
  const connections = useConnections({ q: q || undefined, mode });
  return (
    <Section title={t('accounts.connections')} lead={t(`accounts.seen.${workspace.role}`)}>
      <Group gap="xs" align="end">
        <SearchField onSearch={setQ} />
        {isMember && (
          <NativeSelect
            label={t('mode.title')}
            data={[
              { value: '', label: t('common.all') },
              ...MODES.map((value) => ({ value, label: t(`mode.${value}`) })),
            ]}
            onChange={({ target }) => setMode(MODES.find((one) => one === target.value))}
          />
        )}
      </Group>
      <Loaded query={connections} empty={t(q || mode ? 'search.nothing' : 'accounts.empty')}>
        {(items) => <ConnectionRows connections={items} />}
      </Loaded>
      <More query={connections} />
    </Section>
  );
}

export function ConnectionRows({ connections }: { connections: Connection[] }) {
  return (
    <ul className="rows">
      {connections.map((connection) => (
        <ConnectionRow key={connection.id} {...connection} />
      ))}
    </ul>
  );
}

export function ConnectionRow({
  assistant,
  name,
  mode,
  account,
  connected_by,
  broken,
  connected_at,
}: Connection) {
  const { t } = useTranslation();
  return (
    <Row
      title={
        <>
          <Anchor component={Link} to={`/assistants/${assistant}`} inherit>
            <Verbatim>{`${assistant}/${name}`}</Verbatim>
          </Anchor>
          <ModeBadge mode={mode} />
          {broken && <Badge color="orange">{t('connect.needs_reconnect')}</Badge>}
        </>
      }
      detail={
        <>
          {account && <Verbatim>{account}</Verbatim>}{' '}
          {connected_by && t('request.connectedBy', { email: leftToRight(connected_by) })}
          {(account ?? connected_by) && ' · '}
          <Time at={connected_at} />
        </>
      }
    />
  );
}
