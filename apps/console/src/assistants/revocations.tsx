import { Button, Group } from '@mantine/core';
import { useInfiniteQuery, useMutation } from '@tanstack/react-query';
import type { Revocation } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { useWorkspace } from '../shell/workspace';
import { Problem } from '../ui/loaded';
import { More, paged } from '../ui/paging';
import { useTime } from '../ui/time';
import { leftToRight } from '../ui/verbatim';
import { Warning } from '../ui/warning';

const RECHECK_MS = 10_000;

/** The ended connections whose tokens may still work at the provider: the workspace's, or one Assistant's. */
export function Revocations({ assistant }: { assistant?: string }) {
  const { path } = useWorkspace();
  const revocations = useInfiniteQuery({
    ...paged((cursor) =>
      ok(
        api.GET('/v1/workspaces/{workspace}/revocations', {
          params: { path, query: { assistant, cursor, limit: '5' } },
        }),
      ),
    ),
    queryKey: ['revocations', path, assistant],
    refetchInterval: ({ state }) =>
      state.data?.pages.some(({ items }) => items.some((item) => item.state === 'pending')) && RECHECK_MS,
  });
  const { data = [], error } = revocations;
  return (
    <>
      {/* When the server cannot be reached, the page says so already. */}
      <Problem error={error instanceof TypeError ? null : error} quiet />
      {data.map((item) => (
        <Unrevoked key={item.id} {...item} />
      ))}
      <More query={revocations} />
    </>
  );
}

function Unrevoked({
  id,
  assistant,
  provider_name: provider,
  state,
  replaced,
  owner,
  pasted,
  apps_url,
  created_at,
}: Revocation) {
  const { t } = useTranslation();
  const time = useTime();
  const path = { ...useWorkspace().path, id };
  const dismissal = useMutation({
    mutationFn: () => ok(api.DELETE('/v1/workspaces/{workspace}/revocations/{id}', { params: { path } })),
  });
  return (
    <Warning
      title={t(pasted ? 'token.revokeTitle' : 'revocations.title', {
        provider,
        assistant: leftToRight(assistant),
      })}
    >
      {owner && <span>{t('accounts.personalOf', { email: leftToRight(owner) })}</span>}
      {pasted ? (
        <span>{t('token.revokeLead', { provider, time: time(created_at) })}</span>
      ) : (
        <>
          <span>
            {t('revocations.ended', { time: time(created_at) })} {t(`revocations.${state}`, { provider })}
          </span>
          <span>{t(replaced ? 'revocations.replaced' : 'revocations.yourself', { provider })}</span>
        </>
      )}
      <Problem error={dismissal.error} />
      <Group gap="xs">
        {apps_url && !replaced && (
          <Button component="a" href={apps_url} target="_blank" rel="noreferrer" variant="default" size="xs">
            {t('revocations.open', { provider })}
          </Button>
        )}
        <Button variant="default" size="xs" loading={dismissal.isPending} onClick={() => dismissal.mutate()}>
          {t('revocations.dismiss')}
        </Button>
      </Group>
    </Warning>
  );
}
