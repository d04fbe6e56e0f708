import { Badge, Card, Group, Stack, Text, Title } from '@mantine/core';
import { useInterval } from '@mantine/hooks';
import type { Operation, Request } from '@tokenward/api';
import { Timer } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { serverNow } from '../api/clock';
import { useAssistant } from '../api/queries';
import { Unreviewed } from '../assistants/unreviewed';
import { Plan } from '../plans/plan';
import { Loaded } from '../ui/loaded';
import { useSpan, useTime } from '../ui/time';
import { Names, spelledOut, Value } from '../ui/verbatim';
import { Warning } from '../ui/warning';
import { AnswerForm } from './answer-form';
import { Barred } from './barred';
import { GivenAnswers } from './given-answers';
import { OperationFacts } from './operation-facts';
import { Words } from './words';

/** A plan, or a question in its creator's wording, and beside it the facts that the creator cannot word. */
export function RequestCard({ operation, request }: { operation: Operation; request: Request }) {
  const { t } = useTranslation();
  const time = useTime();
  const { writes, done_before_at } = request;
  return (
    <Card
      component="article"
      aria-label={writes ? t('plan.title', { number: writes.length }) : spelledOut(request.title)}
    >
      <Stack>
        <Group justify="space-between" gap="xs">
          <Badge color="yellow">{t(`kind.${request.kind.replace(':', '_') as 'approval'}`)}</Badge>
          <TimeLeft until={request.expires_at} />
        </Group>
        {done_before_at && (
          <Warning title={t('request.repeat')}>
            {t('request.repeatLead', { time: time(done_before_at) })}
          </Warning>
        )}
        {writes ? (
          <Plan operation={operation} request={request} writes={writes} />
        ) : (
          <Question operation={operation} request={request} />
        )}
      </Stack>
    </Card>
  );
}

function Question({ operation, request }: { operation: Operation; request: Request }) {
  const { t } = useTranslation();
  const { destination, hosts, untranslated } = request;
  const form = <AnswerForm id={operation.id} request={request} />;
  return (
    <>
      <Stack gap={4} style={{ overflowWrap: 'anywhere' }}>
        <Title order={2} size="h4">
          <Words of={request}>{request.title}</Words>
        </Title>
        <Text size="sm">
          <Words of={request}>{request.description}</Words>
        </Text>
        <Text size="xs" c="dimmed">
          {t(untranslated ? 'request.ownWords' : 'request.wording')}
        </Text>
      </Stack>
      <OperationFacts
        operation={operation}
        more={[
          destination
            ? [t('request.sentTo'), <Names names={[destination.host]} />]
            : [t('action.reaches'), hosts.length > 0 ? <Names names={hosts} /> : t('action.noHost')],
        ]}
      />
      <Stack gap={4}>
        <Text size="sm" fw={500}>
          {t('request.input')}
        </Text>
        <Value value={request.input} />
      </Stack>
      <GivenAnswers operation={operation} />
      {request.barred ? (
        <Barred operation={operation} request={request} />
      ) : destination ? (
        <ReviewCheck assistant={operation.assistant}>{form}</ReviewCheck>
      ) : (
        form
      )}
    </>
  );
}

/** Holds back the field for a Stored Input until it is known whether its Assistant was reviewed. */
function ReviewCheck({ assistant, children }: { assistant: string; children: ReactNode }) {
  return (
    <Loaded query={useAssistant(assistant)}>
      {(installed) => (
        <>
          <Unreviewed assistant={installed} />
          {children}
        </>
      )}
    </Loaded>
  );
}

function TimeLeft({ until }: { until: string }) {
  const { t } = useTranslation();
  const span = useSpan();
  const [now, setNow] = useState(serverNow);
  useInterval(() => setNow(serverNow()), 1000, { autoInvoke: true });
  const seconds = Math.max(0, Math.floor((Date.parse(until) - now) / 1000));
  return (
    <Group gap={4} fz="sm" c={seconds < 60 ? 'var(--mantine-color-error)' : 'dimmed'} role="timer">
      <Timer size={15} />
      {t('request.timeLeft', {
        time:
          seconds >= 3600
            ? span(seconds - (seconds % 3600))
            : `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`,
      })}
    </Group>
  );
}
