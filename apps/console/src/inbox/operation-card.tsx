import { Card, Stack } from '@mantine/core';
import type { Operation } from '@tokenward/api';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ApiError, ok } from '../api/client';
import { readOperation, showOperation } from '../api/queries';
import { useWorkspace } from '../shell/workspace';
import { useAttention } from '../ui/focus';
import { Warning } from '../ui/warning';
import { type Answer, AnsweringContext } from './answering';
import { Outcome } from './outcome';
import { RequestCard } from './request-card';
import { useSteady } from './steady';

/** Differs for each request of an operation, and is empty while it has none. */
export const requestKey = ({ attempts, request }: Operation): string =>
  request ? `${attempts} ${request.fingerprint}` : '';

/** An operation's request, or else what has become of it, under `heading`. After an answer it takes the focus. */
export function OperationCard({ operation, heading }: { operation: Operation; heading?: ReactNode }) {
  const { t } = useTranslation();
  const path = { ...useWorkspace().path, id: operation.id };
  const [place, steady] = useSteady(requestKey(operation));
  const [sending, setSending] = useState(false);
  const [reply, setReply] = useState<{ to: string; late: boolean; quiet: boolean }>();
  // The reply may come before the card has changed, or after.
  const news = reply?.to !== requestKey(operation) && reply;
  const attention = useAttention(news && !news.quiet && news);

  function noteReply(to: string, late: boolean): void {
    // On a slow link the person may be at work in another card by now.
    const other = document.activeElement?.closest('article');
    setReply({ to, late, quiet: Boolean(other && !place.current?.contains(other)) });
  }

  async function respond(answer: Answer): Promise<void> {
    const to = requestKey(operation);
    setSending(true);
    setReply(undefined);
    try {
      const next = await ok(
        api.POST('/v1/workspaces/{workspace}/operations/{id}/response', {
          // A moment's wait brings the next request, or the end, without a step between.
          params: { path, header: { Prefer: 'wait=2' } },
          body: { fingerprint: operation.request?.fingerprint ?? '', ...answer },
        }),
      );
      showOperation(path, next);
      noteReply(to, false);
    } catch (error) {
      const code = error instanceof ApiError && error.code;
      if (code === 'not_waiting') noteReply(to, true);
      if (code === 'not_waiting' || code === 'paused' || code === 'forbidden') {
        showOperation(path, await readOperation(path));
      }
      throw error;
    } finally {
      setSending(false);
    }
  }

  const late = news && news.late && <Warning title={t('request.late')} />;
  return (
    <Stack ref={place} gap={0} flex={1}>
      {operation.request ? (
        <AnsweringContext value={{ respond, held: sending || !steady }}>
          <div ref={attention} tabIndex={-1} role="group" aria-label={t('request.next')} hidden={!news}>
            {late && <Stack mb="xs">{late}</Stack>}
          </div>
          {/* Nothing that was typed or ticked for one request carries over to the next. */}
          <RequestCard key={requestKey(operation)} operation={operation} request={operation.request} />
        </AnsweringContext>
      ) : (
        <Card className="outcome" mod={{ steady }}>
          <Stack ref={attention} tabIndex={-1} role="status" gap="xs">
            {heading}
            {late}
            <Outcome operation={operation} />
          </Stack>
        </Card>
      )}
    </Stack>
  );
}
