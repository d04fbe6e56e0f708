import { Badge, Group, NativeSelect, Stack, Text, Textarea, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { NewRule, Rule } from '@tokenward/api';
import { HTTP_METHODS } from '@tokenward/contracts';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { useSearchParams } from 'wouter';
import { ModeBadge } from '../accounts/mode';
import { api, ok } from '../api/client';
import { useKeyFinder } from '../api/finders';
import { useAssistants } from '../api/queries';
import { isPersonalOnly } from '../assistants/policy';
import { type Proof, SecondFactorForm } from '../session/second-factor';
import { useWorkspace } from '../shell/workspace';
import { CountInput } from '../ui/count-input';
import { exactJson } from '../ui/exact';
import { Confirm, Dialog, type Fields, Password } from '../ui/form';
import { Loaded, Refusal } from '../ui/loaded';
import { Section } from '../ui/page';
import { SearchSelect } from '../ui/search';
import { Time } from '../ui/time';
import { Verbatim } from '../ui/verbatim';
import { Warning } from '../ui/warning';
import { useLifetimes } from './draft-editor';
import { DAY_SECONDS, expiryOf } from './drafts';
import { RuleTerms } from './rule-terms';

export function Rules() {
  const { t } = useTranslation();
  const { path, isOwner } = useWorkspace();
  const wanted = useSearchParams()[0].get('rule');
  const rules = useQuery({
    queryKey: ['rules', path],
    queryFn: async () => (await ok(api.GET('/v1/workspaces/{workspace}/rules', { params: { path } }))).items,
  });
  const mayCreate = useRuleTargets().length > 0;
  const create = (
    <Dialog label={t('rules.create')} button={{ variant: 'filled' }} size="lg">
      {(close) => <RuleForm close={close} />}
    </Dialog>
  );
  return (
    <Section
      title={t('rules.title')}
      lead={isOwner ? t('rules.lead') : `${t('rules.lead')} ${t('personal.rulesLead')}`}
      actions={(isOwner || mayCreate) && create}
    >
      {wanted && rules.data?.every(({ id }) => id !== wanted) && <Warning title={t('rules.gone')} />}
      <Loaded query={rules} empty={t('rules.empty')}>
        {(items) => (
          <RuleList
            rules={items.toSorted((a, b) => Number(b.id === wanted) - Number(a.id === wanted))}
            deletable
          />
        )}
      </Loaded>
    </Section>
  );
}

export function RuleList({ rules, deletable }: { rules: Rule[]; deletable?: boolean }) {
  const { t } = useTranslation();
  const { path, isOwner } = useWorkspace();
  const remove = (id: string) =>
    ok(api.DELETE('/v1/workspaces/{workspace}/rules/{id}', { params: { path: { ...path, id } } }));
  return (
    <ul className="rows">
      {rules.map((rule) => (
        <Stack component="li" key={rule.id} gap="xs">
          <Group justify="space-between" gap="xs">
            <Group gap="xs">
              <Badge color={rule.effect === 'allow' ? 'green' : 'red'}>{t(`rules.${rule.effect}`)}</Badge>
              <Verbatim>{rule.id.slice(0, 8)}</Verbatim>
              {rule.personal && <ModeBadge mode="personal" />}
              {!rule.active && <Badge color="gray">{t('rules.inactive')}</Badge>}
              {rule.limit && <Badge color="gray">{`${rule.used} / ${rule.limit.count}`}</Badge>}
            </Group>
            {deletable && (isOwner || rule.personal) && (
              <Confirm
                label={t('common.remove')}
                question={t(`rules.remove_${rule.effect}`)}
                onConfirm={() => remove(rule.id)}
              />
            )}
          </Group>
          <RuleTerms rule={rule} keyName={rule.key_name} />
          <Text size="sm" c="dimmed">
            <bdi>{rule.created_by}</bdi> · <Time at={rule.created_at} />
          </Text>
        </Stack>
      ))}
    </ul>
  );
}

/** The Assistants and Actions that the person may make a rule for. `whole` is for all of an Assistant's at once. */
function useRuleTargets() {
  const { isOwner } = useWorkspace();
  return (useAssistants().data ?? []).flatMap((assistant) => {
    const planned = assistant.actions.filter(({ planned }) => planned);
    const actions = planned.filter((action) => isOwner || isPersonalOnly(assistant, action));
    return isOwner || actions.length > 0
      ? { ...assistant, actions, whole: actions.length === planned.length }
      : [];
  });
}

function RuleForm({ close }: { close(): void }) {
  const { t } = useTranslation();
  const { me, path, isOwner } = useWorkspace();
  const [assistants, keys, lifetimes] = [useRuleTargets(), useKeyFinder(!isOwner), useLifetimes()];
  const [key_id, setKey] = useState<string>();
  const [[effect, setEffect], [chosen, setChosen]] = [useState('deny'), useState<string>()];
  const assistant = assistants.find(({ id }) => id === chosen) ?? assistants[0];
  const actions = assistant?.actions.map(({ id }) => id);
  const orAny = (values: (string | { value: string; label: string })[] = []) => [
    { value: '', label: t('rules.any') },
    ...values,
  ];

  async function create({ text }: Fields, proof: Proof) {
    const given = (name: string) => text(name).trim() || undefined;
    const query = new URLSearchParams(text('query').trim());
    const schema = exactJson(text('body'));
    if (given('body') && schema === undefined) throw new Refusal(t('try.notJson'), 'body');
    const body = {
      ...{ effect, assistant: assistant?.id, action: given('action'), key_id },
      ...{
        host: given('host'),
        method: given('method'),
        path: given('path'),
        body: schema,
      },
      query:
        query.size > 0
          ? Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)]))
          : undefined,
      limit: given('limit') ? { count: Number(text('limit')), seconds: DAY_SECONDS } : undefined,
      ...{ expires_at: expiryOf(Number(text('days'))), password: text('password') || undefined, ...proof },
    } as NewRule;
    await ok(api.POST('/v1/workspaces/{workspace}/rules', { params: { path }, body }));
    close();
  }

  return (
    <SecondFactorForm submit={t('rules.create')} onSubmit={create}>
      <NativeSelect
        label={t('rules.effect')}
        data={(['deny', 'allow'] as const).map((value) => ({ value, label: t(`rules.${value}`) }))}
        value={effect}
        onChange={({ target }) => setEffect(target.value)}
      />
      <NativeSelect
        label={t('operation.assistant')}
        data={assistants.map(({ id }) => id)}
        required
        value={assistant?.id}
        onChange={({ target }) => setChosen(target.value)}
      />
      <NativeSelect
        name="action"
        label={t('operation.action')}
        data={assistant?.whole ? orAny(actions) : actions}
      />
      <SearchSelect
        label={t('operation.caller')}
        none={t('rules.any')}
        finder={keys}
        value={key_id}
        onChange={setKey}
      />
      <Group grow>
        <NativeSelect name="method" label={t('rules.method')} data={orAny([...HTTP_METHODS])} />
        <NativeSelect name="host" label={t('rules.host')} data={orAny(assistant?.allowed_hosts)} />
      </Group>
      <TextInput name="path" label={t('rules.path')} description={t('rules.pathHelp')} dir="ltr" />
      <TextInput name="query" label={t('rules.query')} placeholder="mode=soft&id=*" dir="ltr" />
      <Textarea
        name="body"
        label={t('rules.body')}
        description="JSON Schema"
        rows={3}
        resize="vertical"
        dir="ltr"
      />
      {effect === 'allow' && <CountInput name="limit" label={t('rules.perDay')} defaultValue={10} />}
      <NativeSelect
        key={effect}
        name="days"
        label={t('keys.lifetime')}
        data={lifetimes}
        defaultValue={effect === 'allow' ? '30' : '0'}
      />
      {effect === 'allow' && !me.sso && <Password label={t('request.yourPassword')} />}
    </SecondFactorForm>
  );
}
