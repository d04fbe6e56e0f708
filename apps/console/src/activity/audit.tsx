import { Alert, Anchor, Button, Stack, Text } from '@mantine/core';
import { useInfiniteQuery, useMutation } from '@tanstack/react-query';
import { ShieldCheck, ShieldX } from 'lucide-react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { api, ok } from '../api/client';
import { useWorkspace } from '../shell/workspace';
import { DownloadProblem, useDownload } from '../ui/download';
import { Loaded, Problem } from '../ui/loaded';
import { Row, Section } from '../ui/page';
import { Time } from '../ui/time';
import { Copyable } from '../ui/verbatim';
import { EventDetails, EventTitle } from './events';
import { More, paged } from './paging';

export function Audit() {
  const { t } = useTranslation();
  const { path } = useWorkspace();
  const events = useInfiniteQuery({
    ...paged((cursor) =>
      ok(
        api.GET('/v1/workspaces/{workspace}/audit', {
          params: { path, query: { order: 'newest', cursor, limit: '50' } },
        }),
      ),
    ),
    queryKey: ['audit', path],
  });
  const verification = useMutation({
    mutationFn: () => ok(api.POST('/v1/workspaces/{workspace}/audit/verify', { params: { path } })),
  });
  const download = useDownload();
  const verdict = verification.data;
  const actions = (
    <>
      {(['jsonl', 'csv'] as const).map((format) => (
        <Button
          key={format}
          loading={download.isPending && download.variables.name.endsWith(format)}
          onClick={() =>
            download.mutate({
              name: `audit-${path.workspace}.${format}`,
              read: () =>
                ok(
                  api.GET('/v1/workspaces/{workspace}/audit/export', {
                    params: { path, query: { format } },
                    parseAs: 'blob',
                  }),
                ),
            })
          }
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
    <Section title={t('audit.title')} lead={t('audit.lead')} actions={actions}>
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
      <Loaded query={events}>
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
