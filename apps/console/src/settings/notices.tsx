import { Alert, Button, Checkbox, NativeSelect, Stack, Switch, Text, TextInput } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { Mail, NewWebhook } from '@tokenward/api';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { useWorkspace } from '../shell/workspace';
import { Confirm, Dialog, type Fields, Form } from '../ui/form';
import { Loaded, Problem, Refusal } from '../ui/loaded';
import { Row, Section } from '../ui/page';
import { useTime } from '../ui/time';
import { Copyable, Names, Verbatim } from '../ui/verbatim';

const EVENTS: NewWebhook['events'] = ['request.created', 'operation.ended', 'connection.broken', 'audit'];

export function Notices() {
  const { isOwner } = useWorkspace();
  return (
    <>
      <MailSection />
      {isOwner && <Webhooks />}
    </>
  );
}

function Health({ delivered_at, last_failure }: Pick<Mail, 'delivered_at' | 'last_failure'>) {
  const { t } = useTranslation();
  const time = useTime();
  const isCurrent = last_failure && last_failure.at > (delivered_at ?? '');
  return (
    <>
      {delivered_at && <Text size="sm">{t('notices.delivered', { time: time(delivered_at) })}</Text>}
      {last_failure && (
        <Text size="sm" c={isCurrent ? 'var(--mantine-color-error)' : undefined}>
          {t('notices.failed', { time: time(last_failure.at) })} <Verbatim>{last_failure.message}</Verbatim>
        </Text>
      )}
    </>
  );
}

function MailSection() {
  const { t } = useTranslation();
  const params = { path: useWorkspace().path };
  const mail = useQuery({
    queryKey: ['mail', params],
    queryFn: () => ok(api.GET('/v1/workspaces/{workspace}/mail', { params })),
  });
  const choice = useMutation({
    mutationFn: (subscribed: boolean) =>
      ok(api.PUT('/v1/workspaces/{workspace}/mail', { params, body: { subscribed } })),
  });
  return (
    <Section title={t('common.email')}>
      <Loaded query={mail}>
        {(state) =>
          state.enabled ? (
            <>
              <Switch
                label={t('notices.mailMe')}
                checked={choice.isPending ? choice.variables : state.subscribed}
                onChange={({ target }) => choice.mutate(target.checked)}
              />
              <Problem error={choice.error} />
              <Health {...state} />
            </>
          ) : (
            <Text size="sm">{t('notices.noMail')}</Text>
          )
        }
      </Loaded>
    </Section>
  );
}

function Webhooks() {
  const { t } = useTranslation();
  const { path } = useWorkspace();
  const webhooks = useQuery({
    queryKey: ['webhooks', path],
    queryFn: async () =>
      (await ok(api.GET('/v1/workspaces/{workspace}/webhooks', { params: { path } }))).items,
  });
  const remove = (id: string) =>
    ok(api.DELETE('/v1/workspaces/{workspace}/webhooks/{id}', { params: { path: { ...path, id } } }));
  const add = (
    <Dialog label={t('notices.add')} button={{ variant: 'filled' }} size="lg">
      {(close) => <WebhookForm close={close} />}
    </Dialog>
  );
  return (
    <Section title={t('notices.webhooks')} lead={t('notices.lead')} actions={add}>
      <Loaded query={webhooks} empty={t('notices.empty')}>
        {(items) => (
          <ul className="rows">
            {items.map((webhook) => (
              <Row
                key={webhook.id}
                title={<Verbatim>{webhook.url}</Verbatim>}
                detail={
                  <>
                    <Names names={webhook.events} />
                    <Health {...webhook} />
                  </>
                }
              >
                <Confirm
                  label={t('common.remove')}
                  question={t('notices.removeQuestion')}
                  onConfirm={() => remove(webhook.id)}
                />
              </Row>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

function WebhookForm({ close }: { close(): void }) {
  const { t } = useTranslation();
  const { path } = useWorkspace();
  const [secret, setSecret] = useState<string>();

  async function create({ text, all }: Fields) {
    if (all('events').length === 0) throw new Refusal(t('notices.chooseEvent'), 'events');
    const body = { url: text('url'), format: text('format'), events: all('events') } as NewWebhook;
    const made = await ok(api.POST('/v1/workspaces/{workspace}/webhooks', { params: { path }, body }));
    if (made.format === 'slack') close();
    else setSecret(made.secret);
  }

  if (secret) {
    return (
      <Stack>
        <Alert color="yellow" title={t('notices.secret')} />
        <Copyable text={secret} />
        <Button onClick={close}>{t('common.done')}</Button>
      </Stack>
    );
  }
  const formats = [
    { value: 'plain', label: 'JSON (Standard Webhooks)' },
    { value: 'slack', label: 'Slack' },
  ];
  return (
    <Form submit={t('notices.add')} onSubmit={create}>
      <TextInput name="url" type="url" label="URL" placeholder="https://" dir="ltr" required data-autofocus />
      <NativeSelect name="format" label={t('notices.format')} data={formats} />
      {EVENTS.map((event) => (
        <Checkbox
          key={event}
          name="events"
          value={event}
          defaultChecked={event === 'request.created'}
          label={t(`notices.${event.replace('.', '_') as 'audit'}`)}
        />
      ))}
    </Form>
  );
}
