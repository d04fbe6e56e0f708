import { Alert, Anchor, Button, Stack, Text } from '@mantine/core';
import { useInfiniteQuery, useMutation } from '@tanstack/react-query';
import { ShieldCheck, ShieldX } from 'lucide-react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { DownloadProblem, useDownload } from '../ui/download';
import { Loaded, Problem } from '../ui/loaded';
import { Row, Section } from '../ui/page';
import { Time } from '../ui/time';
import { Copyable } from '../ui/verbatim';
import { type ExportFormat, exportLog, listEvents, verifyLog } from './audit-api';
import { actorOf, EventDetails, EventTitle } from './events';
import { AuditFilters, useAuditQuery } from './filters';
import { More, paged } from '../ui/paging';

/** A workspace's audit log, or with no workspace the installation's. */
export function Audit({ workspace, title, lead }: { workspace?: string; title: string; lead: string }) {
  const { t } = useTranslation();
  const filter = useAuditQuery();
  const events = useInfiniteQuery({
    ...paged((cursor) => listEvents(workspace, { ...filter, cursor })),
    queryKey: ['audit', workspace, filter],
  });
  const verification = useMutation({ mutationFn: () => verifyLog(workspace) });
  const download = useDownload();
  const save = (format: ExportFormat) =>
    download.mutate({
      name: `audit-${workspace ?? 'installation'}.${format}`,
      read: () => exportLog(workspace, format),
    });
  const verdict = verification.data;
  const actions = (
    <>
      {(['jsonl', 'csv'] as const).map((format) => (
        <Button
          key={format}
          loading={download.isPending && download.variables.name.endsWith(format)}
          onClick={() => save(format)}
          variant="default"
          size="xs"
        >
          {t(`audit.${format}`)}
        </Button>
      ))}
      <Button size="xs" loading={verification.isPending} onClick={() => verification.mutate()}>
        {t('audit.verify')}
      </Button>
    </>
  );

  return (
    <Section title={title} lead={lead} actions={actions}>
      <DownloadProblem error={download.error} />
      <Problem error={verification.error} />
      {verdict?.ok === false && (
        <Alert
          color="red"
          icon={<ShieldX size={18} />}
          title={t('audit.broken', { sequence: verdict.broken_at })}
        />
      )}
      {verdict?.ok && (
        <Alert
          color="green"
          icon={<ShieldCheck size={18} />}
          title={t('audit.verified', { number: verdict.events })}
        >
          <Stack gap="xs">
            {t('audit.keepHead')}
            <Copyable text={verdict.head} />
          </Stack>
        </Alert>
      )}
      <AuditFilters workspace={workspace} actors={events.data?.flatMap(actorOf) ?? []} />
      <Loaded query={events} empty={t('audit.empty')}>
        {(entries) => (
          <ul className="rows">
            {entries.map((entry) => (
              <Row
                key={entry.id}
                detail={<EventDetails entry={entry} />}
                title={
                  <>
                    <Text span inherit c="dimmed">
                      {entry.sequence}
                    </Text>
                    {entry.operation_id ? (
                      <Anchor component={Link} to={`/operations/${entry.operation_id}`} inherit>
                        <EventTitle entry={entry} />
                      </Anchor>
                    ) : (
                      <EventTitle entry={entry} />
                    )}
                  </>
                }
              >
                <Text size="xs" c="dimmed">
                  <Time at={entry.at} />
                </Text>
              </Row>
            ))}
          </ul>
        )}
      </Loaded>
      <More query={events} />
    </Section>
  );
}
