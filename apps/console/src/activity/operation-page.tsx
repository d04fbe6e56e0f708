import { Alert, Stack } from '@mantine/core';
import type { Operation } from '@tokenward/api';
import { Fragment, useMemo } from 'react';
import { useTranslation } from 'react-i18next';
import { useOperation } from '../api/queries';
import { FileLink } from '../inbox/file-link';
import { GivenAnswers } from '../inbox/given-answers';
import { OperationCard } from '../inbox/operation-card';
import { OperationFacts } from '../inbox/operation-facts';
import { Counts } from '../plans/counts';
import { WriteList } from '../plans/write-list';
import { useWorkspace } from '../shell/workspace';
import { Loaded } from '../ui/loaded';
import { Page, Section } from '../ui/page';
import { Time } from '../ui/time';
import { Value, Verbatim } from '../ui/verbatim';
import { OperationLogs } from './logs';
import { Settle } from './settle';
import { Stop } from './stop';
import { OperationTimeline } from './timeline';

/** Where an agent's link leads. A waiting operation shows its card first. */
export function OperationPage({ params: { id } }: { params: { id: string } }) {
  const { t } = useTranslation();
  const { isMember } = useWorkspace();
  const query = useOperation(id);
  return (
    <Page title={t('operation.title')} actions={query.data && <Stop key={id} operation={query.data} />}>
      <Loaded query={query}>
        {(operation) => (
          <Fragment key={id}>
            <OperationCard operation={operation} />
            {operation.withheld && (
              <Alert color="gray" role="note" title={t('personal.withheld')}>
                {t('personal.withheldLead')}
              </Alert>
            )}
            <Settle operation={operation} />
            {!operation.request && <Details operation={operation} />}
            <Written operation={operation} />
            {!operation.withheld && <OperationLogs operation={operation} />}
            {isMember && <OperationTimeline operation={operation} />}
          </Fragment>
        )}
      </Loaded>
    </Page>
  );
}

function Details({ operation }: { operation: Operation }) {
  const { t } = useTranslation();
  const { id, status, result, result_files } = operation;
  const uncertain = status === 'uncertain';
  return (
    <>
      <Section title={t('operation.call')}>
        <OperationFacts
          operation={operation}
          more={[
            [t('operation.started'), <Time at={operation.created_at} />],
            [t('operation.id'), <Verbatim>{id}</Verbatim>],
          ]}
        />
        {!operation.withheld && <Value value={operation.input} />}
        <GivenAnswers operation={operation} />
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
