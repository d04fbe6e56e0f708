import { Badge, Group, NativeSelect } from '@mantine/core';
import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import type { Key } from '@tokenward/api';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { useSearchParams } from 'wouter';
import { api, ok } from '../api/client';
import { serverNow } from '../api/clock';
import { PauseKey } from '../incident/pause';
import { useWorkspace } from '../shell/workspace';
import { Confirm, Dialog } from '../ui/form';
import { Loaded } from '../ui/loaded';
import { Facts, Row, Section } from '../ui/page';
import { More, PAGE, paged } from '../ui/paging';
import { SearchField } from '../ui/search';
import { Time, useTime } from '../ui/time';
import { Names, Verbatim } from '../ui/verbatim';
import { NewKey } from './new-key';

export const isExpired = ({ expires_at }: Key): boolean =>
  expires_at !== null && Date.parse(expires_at) <= serverNow();

export function Keys() {
  const { t } = useTranslation();
  const { me, path, isMember } = useWorkspace();
  const [search, setSearch] = useSearchParams();
  const [q, setQ] = useState('');
  const owners = [
    { value: '', label: t('common.all') },
    { value: me.id, label: t('keyKinds.mine') },
    { value: 'none', label: t('keys.noOwner') },
  ];
  const owner = owners.find(({ value }) => value === search.get('owner'))?.value ?? '';
  const filter = { q: q || undefined, owner: owner || undefined };
  const keys = useInfiniteQuery({
    ...paged((cursor) =>
      ok(
        api.GET('/v1/workspaces/{workspace}/keys', {
          params: { path, query: { ...filter, ...PAGE, cursor } },
        }),
      ),
    ),
    queryKey: ['keys', path, filter],
    placeholderData: keepPreviousData,
  });
  const create = (
    <Dialog label={t('keys.create')} button={{ variant: 'filled' }} size="lg">
      {(close) => <NewKey close={close} />}
    </Dialog>
  );
  return (
    <Section title={t('keys.title')} lead={t('keys.lead')} actions={create}>
      <Group gap="xs" align="end">
        <SearchField onSearch={setQ} />
        {isMember && (
          <NativeSelect
            label={t('keyKinds.whose')}
            data={owners}
            value={owner}
            onChange={({ target }) =>
              setSearch(target.value ? { owner: target.value } : {}, { replace: true })
            }
          />
        )}
      </Group>
      <Loaded query={keys} empty={t(q || owner ? 'search.nothing' : 'keys.empty')}>
        {(items) => (
          <ul className="rows keys">
            {items.map((key) => (
              <KeyRow key={key.id} agentKey={key} />
            ))}
          </ul>
        )}
      </Loaded>
      <More query={keys} />
    </Section>
  );
}

function KeyRow({ agentKey }: { agentKey: Key }) {
  const {
    id,
    name,
    owner,
    service,
    audit,
    client,
    paused,
    actions,
    rate_limit,
    expires_at,
    created_at,
    last_used_at,
  } = agentKey;
  const { t } = useTranslation();
  const time = useTime();
  const { me, isOwner, path: workspace } = useWorkspace();
  const path = { ...workspace, id };
  const manages = isOwner || owner === me.email;
  const reach = actions ? <Names names={actions} /> : t('keys.everyAction');
  return (
    <Row
      title={
        <>
          <Verbatim prose>{name}</Verbatim>
          {isExpired(agentKey) && <Badge color="red">{t('keys.expired')}</Badge>}
          {paused && <Badge color="red">{t('pause.paused')}</Badge>}
          {service && <Badge color="gray">{t(audit ? 'keyKinds.audit' : 'keyKinds.service')}</Badge>}
          {client && <Badge color="gray">{t('keyKinds.client')}</Badge>}
          {!owner && !service && <Badge color="orange">{t('keys.noOwner')}</Badge>}
        </>
      }
      detail={
        <Facts
          facts={[
            [t('action.title'), !audit && reach],
            [t('keyKinds.goesTo'), client && <Verbatim>{client.redirect_host}</Verbatim>],
            [t('keys.maker'), owner && <bdi dir="ltr">{owner}</bdi>],
            [t('keys.made'), <Time at={created_at} />],
            [t('keys.lastUsed'), last_used_at ? <Time at={last_used_at} /> : t('keys.unused')],
            [
              t('keys.expiry'),
              expires_at ? <Time at={expires_at} /> : t(client ? 'keyKinds.lapses' : 'keys.never'),
            ],
            [t('keys.limit'), !audit && t('keys.perMinute', { number: rate_limit })],
          ]}
        />
      }
    >
      {manages && !audit && <PauseKey agentKey={agentKey} />}
      {manages && (
        <Confirm
          label={t('keys.revoke')}
          question={t('keys.revokeQuestion', { name, time: time(created_at) })}
          onConfirm={() => ok(api.DELETE('/v1/workspaces/{workspace}/keys/{id}', { params: { path } }))}
        />
      )}
    </Row>
  );
}
