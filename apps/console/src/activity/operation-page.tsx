import { Group, Stack } from '@mantine/core';
import type { Operation } from '@tokenward/api';
import { useMemo } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { useOperation } from '../api/queries';
import { FileLink } from '../inbox/file-link';
import { OperationFacts } from '../inbox/operation-facts';
import { RequestCard } from '../inbox/request-card';
import { Counts } from '../plans/counts';
import { WriteList } from '../plans/write-list';
import { useWorkspace } from '../shell/workspace';
import { Confirm } from '../ui/form';
import { Loaded } from '../ui/loaded';
import { Page, Section } from '../ui/page';
import { StatusBadge } from '../ui/status';
import { Time } from '../ui/time';
import { Value, Verbatim } from '../ui/verbatim';
import { Warning } from '../ui/warning';
import { OperationLogs } from './logs';
import { OperationTimeline } from './timeline';

/** Where an agent's link leads. A waiting operation shows its card first. */
export function OperationPage({ params: { id } }: { params: { id: string } }) {
  const { t } = useTranslation();
  const query = useOperation(id);
  return (
    <Page
      title={t('operation.title')}
      actions={<div role="status">{query.data && <StatusBadge status={query.data.status} />}</div>}
    >
      <Loaded query={query}>
        {(operation) => (
          <>
            {operation.status === 'uncertain' && <Settle id={id} />}
            {operation.request ? <RequestCard operation={operation} /> : <Details operation={operation} />}
            <Written operation={operation} />
            <OperationLogs key={id} operation={operation} />
            <OperationTimeline operation={operation} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Details({ operation }: { operation: Operation }) {
  const { t } = useTranslation();
  const { id, status, error, result, result_files } = operation;
  const params = { path: { ...useWorkspace().path, id } };
  const cancel = () => ok(api.POST('/v1/workspaces/{workspace}/operations/{id}/cancel', { params }));
  const uncertain = status === 'uncertain';
  const live = status === 'queued' || status === 'running';
  return (
    <>
      <Section
        title={t('operation.call')}
        actions={
          live && (
            <Confirm
              label={t('operation.cancel')}
              question={t('operation.cancelQuestion')}
              onConfirm={cancel}
            />
          )
        }
      >
        <OperationFacts
          operation={operation}
          more={[
            [t('operation.started'), <Time at={operation.created_at} />],
            [t('operation.id'), <Verbatim>{id}</Verbatim>],
            [t('operation.error'), error && <Verbatim>{error.message}</Verbatim>],
          ]}
        />
        <Value value={operation.input} />
      </Section>
      {result && (
        <Section
          title={t(uncertain ? 'operation.unconfirmed' : 'operation.result')}
          lead={uncertain && t('operation.unconfirmedLead')}
        >
          <Value value={result} />
          <Stack gap="xs">
            {result_files?.map((file) => (
              <FileLink key={file.id} file={file} />
            ))}
          </Stack>
        </Section>
      )}
    </>
  );
}

/** The writes that are not on the card. */
function Written({ operation: { writes, write_counts, request } }: { operation: Operation }) {
  const { t } = useTranslation();
  const shown = useMemo(
    () => (request?.writes ? writes.filter(({ state }) => state !== 'held') : writes),
    [writes, request],
  );
  return (
    shown.length > 0 && (
      <Section title={t('write.title')} actions={<Counts counts={write_counts} />}>
        <WriteList writes={shown} />
      </Section>
    )
  );
}

function Settle({ id }: { id: string }) {
  const { t } = useTranslation();
  const params = { path: { ...useWorkspace().path, id } };
  return (
    <Warning title={t('settle.title')}>
      {t('settle.lead')}
      <Group gap="xs">
        {(['occurred', 'not_occurred'] as const).map((outcome) => (
          <Confirm
            key={outcome}
            label={t(`settle.${outcome}`)}
            question={t(`settle.${outcome}Question`)}
            onConfirm={() =>
              ok(
                api.POST('/v1/workspaces/{workspace}/operations/{id}/settlement', {
                  params,
                  body: { outcome },
                }),
              )
            }
          />
        ))}
      </Group>
    </Warning>
  );
}
