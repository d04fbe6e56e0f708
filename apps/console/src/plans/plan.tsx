import { Alert, Badge, Checkbox, Group, Stack, Text, Textarea, Title } from '@mantine/core';
import type { Operation, Request, Write } from '@tokenward/api';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { callerLabel } from '../activity/caller';
import { AnswerForm } from '../inbox/answer-form';
import { useAnswering } from '../inbox/answering';
import { Barred } from '../inbox/barred';
import { GivenAnswers } from '../inbox/given-answers';
import { OperationFacts } from '../inbox/operation-facts';
import { type Draft, draftsFor, ruleOf } from '../rules/drafts';
import { DraftEditor } from '../rules/draft-editor';
import { useWorkspace } from '../shell/workspace';
import { Dialog, Form } from '../ui/form';
import { Value, Verbatim } from '../ui/verbatim';
import { Warning } from '../ui/warning';
import { WriteList } from './write-list';
import { Fold } from './write-row';

/** The card's body for a plan: who asks, on which account, and what would change. */
export function Plan({
  operation,
  request,
  writes,
}: {
  operation: Operation;
  request: Request;
  writes: Write[];
}) {
  const { t } = useTranslation();
  const { isOwner } = useWorkspace();
  const { respond, held } = useAnswering();
  const [skipped, setSkipped] = useState<ReadonlySet<string>>(new Set());
  const [drafts, setDrafts] = useState<Draft[]>();
  const kept = writes.filter(({ id }) => !skipped.has(id));
  const deletions = writes.filter(({ method }) => method === 'DELETE').length;
  const { again, note, more_may_follow, barred, accounts } = request;
  const mayMakeRules = isOwner || (accounts.length > 0 && accounts.every(({ personal }) => personal));
  const { sent } = operation.write_counts;

  function choose(chosen: Write[], included: boolean): void {
    const ids = new Set(chosen.map(({ id }) => id));
    setSkipped(new Set(included ? [...skipped].filter((id) => !ids.has(id)) : [...skipped, ...ids]));
    // The draft rules were made from the earlier choice of writes.
    setDrafts(undefined);
  }

  const deny = (
    <Dialog label={t('request.deny')} button={{ size: 'sm', disabled: held }}>
      {() => (
        <Form
          submit={t('request.deny')}
          danger
          onSubmit={({ text }) => respond({ deny: true, reason: text('reason') })}
        >
          <Textarea name="reason" label={t('plan.reason')} rows={3} data-autofocus />
        </Form>
      )}
    </Dialog>
  );
  return (
    <>
      <Group gap="xs">
        <Title order={2} size="h4">
          {t('plan.title', { number: writes.length })}
        </Title>
        {deletions > 0 && <Badge color="red">{t('plan.deletions', { number: deletions })}</Badge>}
      </Group>
      <OperationFacts operation={operation} more={[[t('plan.sentEarlier'), sent > 0 && String(sent)]]} />
      {again && <Warning title={t(`plan.${again}`)} />}
      <WriteList writes={writes} choosing={barred ? undefined : { skipped, choose }} />
      {more_may_follow && <Alert title={t('plan.more')} role="note" />}
      {note && (
        <Stack gap={4}>
          <Text size="sm" fw={500}>
            {t('request.ownWords')}
          </Text>
          <div className="panel">
            <Verbatim prose>{note}</Verbatim>
          </div>
        </Stack>
      )}
      <GivenAnswers operation={operation} />
      <Fold label={t('request.input')}>{() => <Value value={request.input} />}</Fold>
      {skipped.size > 0 && (
        <Warning title={t('plan.leftOut', { number: skipped.size })}>{t('plan.mayStop')}</Warning>
      )}
      {!barred && mayMakeRules && kept.length > 0 && (
        <Checkbox
          label={t('rules.fromPlan')}
          checked={drafts !== undefined}
          onChange={({ target }) => setDrafts(target.checked ? draftsFor(operation, kept) : undefined)}
        />
      )}
      {barred ? (
        <Barred operation={operation} request={request} />
      ) : (
        <AnswerForm
          id={operation.id}
          request={request}
          more={{ skip: [...skipped], rules: drafts?.map(ruleOf) }}
          deny={deny}
        >
          {drafts?.map((draft, index) => (
            <DraftEditor
              key={index}
              name={`rules/${index}`}
              draft={draft}
              keyName={callerLabel(operation.caller)}
              onChange={(next) => setDrafts(drafts.with(index, next))}
            />
          ))}
        </AnswerForm>
      )}
    </>
  );
}
