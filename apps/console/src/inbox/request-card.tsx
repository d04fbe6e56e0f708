import { Anchor, Badge, Card, Group, Stack, Text, Title } from '@mantine/core';
import { useInterval } from '@mantine/hooks';
import type { Operation } from '@tokenward/api';
import { Timer } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { useAssistant } from '../api/queries';
import { Unreviewed } from '../assistants/unreviewed';
import { Loaded } from '../ui/loaded';
import { Facts } from '../ui/page';
import { useTime } from '../ui/time';
import { Names, Value, Verbatim } from '../ui/verbatim';
import { Warning } from '../ui/warning';
import { AnswerForm } from './answer-form';
import { FileLink } from './file-link';

/** A request: the creator's wording, and beside it the facts that the creator cannot word. */
export function RequestCard({ operation }: { operation: Operation }) {
  const { t } = useTranslation();
  const time = useTime();
  const { request } = operation;
  if (!request) return null;
  const { destination, hosts, done_before_at } = request;
  const form = (
    <AnswerForm key={`${operation.attempts} ${request.fingerprint}`} id={operation.id} request={request} />
  );
  return (
    <Card component="article" aria-label={request.title}>
      <Stack>
        <Group justify="space-between" gap="xs">
          <Badge color="yellow">{t(`kind.${request.kind.replace(':', '_') as 'approval'}`)}</Badge>
          <TimeLeft key={request.expires_at} until={request.expires_at} />
        </Group>
        {done_before_at && (
          <Warning title={t('request.repeat')}>
            {t('request.repeatLead', { time: time(done_before_at) })}
          </Warning>
        )}
        <Stack gap={4} style={{ overflowWrap: 'anywhere' }}>
          <Title order={2} size="h4">
            <bdi>{request.title}</bdi>
          </Title>
          <Text size="sm">
            <bdi>{request.description}</bdi>
          </Text>
          <Text size="xs" c="dimmed">
            {t('request.wording')}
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
        {destination ? <ReviewCheck assistant={operation.assistant}>{form}</ReviewCheck> : form}
      </Stack>
    </Card>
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

export function OperationFacts({
  operation: { assistant, action, caller, file },
  more,
}: {
  operation: Operation;
  more: Parameters<typeof Facts>[0]['facts'];
}) {
  const { t } = useTranslation();
  return (
    <Facts
      facts={[
        [
          t('operation.caller'),
          <>
            <Verbatim prose>{caller.name}</Verbatim> ({t(`caller.${caller.kind}`)})
          </>,
        ],
        [
          t('operation.action'),
          <Anchor component={Link} to={`/assistants/${assistant}`} inherit>
            <Verbatim>{`${assistant}/${action}`}</Verbatim>
          </Anchor>,
        ],
        [t('operation.file'), file && <FileLink file={file} />],
        ...more,
      ]}
    />
  );
}

function TimeLeft({ until }: { until: string }) {
  const { t } = useTranslation();
  const [now, setNow] = useState(Date.now);
  useInterval(() => setNow(Date.now()), 1000, { autoInvoke: true });
  const seconds = Math.max(0, Math.floor((Date.parse(until) - now) / 1000));
  return (
    <Group gap={4} fz="sm" c={seconds < 60 ? 'var(--mantine-color-error)' : 'dimmed'} role="timer">
      <Timer size={15} />
      {t('request.timeLeft', {
        time: `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`,
      })}
    </Group>
  );
}
