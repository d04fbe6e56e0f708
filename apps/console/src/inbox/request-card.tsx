import { Anchor, Badge, Card, Group, Stack, Text, Title } from '@mantine/core';
import { useInterval } from '@mantine/hooks';
import type { Operation } from '@tokenward/api';
import { Timer } from 'lucide-react';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { Facts } from '../ui/page';
import { Names, Value, Verbatim } from '../ui/verbatim';
import { AnswerForm } from './answer-form';
import { FileLink } from './file-link';

/** A request: the creator's wording, and beside it the facts that the creator cannot word. */
export function RequestCard({ operation }: { operation: Operation }) {
  const { t } = useTranslation();
  const { request } = operation;
  if (!request) return null;
  const { destination, hosts } = request;
  return (
    <Card component="article" aria-label={request.title}>
      <Stack>
        <Group justify="space-between" gap="xs">
          <Badge color="yellow">{t(`kind.${request.kind.replace(':', '_') as 'approval'}`)}</Badge>
          <TimeLeft key={request.expires_at} until={request.expires_at} />
        </Group>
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
        <AnswerForm
          key={`${operation.attempts} ${request.fingerprint}`}
          id={operation.id}
          request={request}
        />
      </Stack>
    </Card>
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
