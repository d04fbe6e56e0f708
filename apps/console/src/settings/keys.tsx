import {
  Alert,
  Badge,
  Button,
  MultiSelect,
  NativeSelect,
  NumberInput,
  Stack,
  Text,
  TextInput,
} from '@mantine/core';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { useAssistants, useKeys } from '../api/queries';
import { useWorkspace } from '../shell/workspace';
import { Confirm, Dialog, type Fields, Form } from '../ui/form';
import { Loaded } from '../ui/loaded';
import { Row, Section } from '../ui/page';
import { useTime } from '../ui/time';
import { Copyable, Names } from '../ui/verbatim';

const LIFETIMES_IN_DAYS = [7, 30, 90, 365];

export function Keys() {
  const { t } = useTranslation();
  const { path } = useWorkspace();
  const time = useTime();
  const revoke = (id: string) =>
    ok(api.DELETE('/v1/workspaces/{workspace}/keys/{id}', { params: { path: { ...path, id } } }));
  const create = (
    <Dialog label={t('keys.create')} button={{ variant: 'filled' }} size="lg">
      {(close) => <NewKey close={close} />}
    </Dialog>
  );
  return (
    <Section title={t('keys.title')} lead={t('keys.lead')} actions={create}>
      <Loaded query={useKeys()} empty={t('keys.empty')}>
        {(keys) => (
          <ul className="rows">
            {keys.map(({ id, name, owner, actions, rate_limit, expires_at }) => (
              <Row
                key={id}
                title={
                  <>
                    <bdi>{name}</bdi>
                    {!owner && <Badge color="orange">{t('keys.noOwner')}</Badge>}
                  </>
                }
                detail={
                  <>
                    {owner && (
                      <>
                        <bdi>{owner}</bdi> ·{' '}
                      </>
                    )}
                    {actions ? <Names names={actions} /> : t('keys.everyAction')} ·{' '}
                    {t('keys.perMinute', { number: rate_limit })} ·{' '}
                    {expires_at ? t('common.expires', { time: time(expires_at) }) : t('keys.never')}
                  </>
                }
              >
                <Confirm
                  label={t('keys.revoke')}
                  question={t('keys.revokeQuestion', { name })}
                  onConfirm={() => revoke(id)}
                />
              </Row>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

function NewKey({ close }: { close(): void }) {
  const { t, i18n } = useTranslation();
  const { path } = useWorkspace();
  const [made, setMade] = useState<{ key: string; mcp_url: string }>();
  const [actions, setActions] = useState<string[]>([]);
  const choices = (useAssistants().data ?? []).flatMap(({ id, actions }) => [
    `${id}/*`,
    ...actions.map((action) => `${id}/${action.id}`),
  ]);
  const days = new Intl.NumberFormat(i18n.language, { style: 'unit', unit: 'day', unitDisplay: 'long' });

  async function create({ text }: Fields) {
    const body = {
      name: text('name'),
      rate_limit: Number(text('rate_limit')),
      actions: actions.length > 0 ? actions : undefined,
      expires_at: text('days')
        ? new Date(Date.now() + Number(text('days')) * 86_400_000).toISOString()
        : undefined,
    };
    setMade(await ok(api.POST('/v1/workspaces/{workspace}/keys', { params: { path }, body })));
  }

  if (made) {
    const tokenward = { type: 'http', url: made.mcp_url, headers: { Authorization: `Bearer ${made.key}` } };
    return (
      <Stack>
        <Alert color="yellow" title={t('keys.once')} />
        <Copyable text={made.key} />
        <Text size="sm">{t('keys.mcp')}</Text>
        <Copyable text={JSON.stringify({ mcpServers: { tokenward } }, null, 2)} />
        <Button onClick={close}>{t('common.done')}</Button>
      </Stack>
    );
  }
  return (
    <Form submit={t('keys.create')} onSubmit={create}>
      <TextInput
        name="name"
        label={t('common.name')}
        description={t('keys.nameHelp')}
        maxLength={80}
        required
        data-autofocus
      />
      <MultiSelect
        label={t('action.title')}
        description={t('keys.actionsHelp')}
        data={choices}
        value={actions}
        onChange={setActions}
        searchable
      />
      <NativeSelect
        name="days"
        label={t('keys.lifetime')}
        data={[
          { value: '', label: t('keys.never') },
          ...LIFETIMES_IN_DAYS.map((value) => ({ value: String(value), label: days.format(value) })),
        ]}
      />
      <NumberInput
        name="rate_limit"
        label={t('keys.rate')}
        defaultValue={600}
        min={1}
        max={1_000_000}
        allowDecimal={false}
        hideControls
        required
      />
    </Form>
  );
}
