import { Alert, Button, Checkbox, NativeSelect, Radio, Stack, TagsInput, TextInput } from '@mantine/core';
import type { Assistant, CreatedKey } from '@tokenward/api';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { serverNow } from '../api/clock';
import { useAssistants } from '../api/queries';
import { useWorkspace } from '../shell/workspace';
import { useAttention } from '../ui/focus';
import { type Fields, Form } from '../ui/form';
import { Loaded, Refusal } from '../ui/loaded';
import { ManyNames } from '../ui/long-list';
import { Facts } from '../ui/page';
import { Copyable, leftToRight } from '../ui/verbatim';
import { AgentLine } from './agent-line';

const MOST_SUGGESTED = 100;
const LIFETIMES_IN_DAYS = [7, 30, 90, 365];
const KINDS = ['own', 'service', 'audit'] as const;

/** The installed Actions that these patterns reach. */
function reachOf(patterns: string[], assistants: Assistant[]): string[] {
  return assistants.flatMap(({ id, actions }) =>
    actions
      .map((action) => `${id}/${action.id}`)
      .filter((name) => patterns.includes(name) || patterns.includes(`${id}/*`)),
  );
}

export function NewKey({ close }: { close(): void }) {
  const [made, setMade] = useState<CreatedKey>();
  return (
    <Loaded query={useAssistants()}>
      {(assistants) =>
        made ? (
          <MadeKey made={made} assistants={assistants} close={close} />
        ) : (
          <KeyForm assistants={assistants} onMade={setMade} />
        )
      }
    </Loaded>
  );
}

function KeyForm({ assistants, onMade }: { assistants: Assistant[]; onMade(key: CreatedKey): void }) {
  const { t, i18n } = useTranslation();
  const { path, isOwner } = useWorkspace();
  const [kind, setKind] = useState('own');
  const calls = kind !== 'audit';
  const [reach, setReach] = useState<string | null>(null);
  const [chosen, setChosen] = useState<string[]>([]);
  const [typed, setTyped] = useState('');
  const [questioned, setQuestioned] = useState('');
  const days = new Intl.NumberFormat(i18n.language, { style: 'unit', unit: 'day', unitDisplay: 'long' });

  // What is still in the field counts too, so that nothing typed is dropped.
  const patterns = [
    ...new Set(
      [...chosen, typed]
        .join(' ')
        .toLowerCase()
        .match(/[^\s,]+/g),
    ),
  ];
  const unmatched = patterns.filter((pattern) => reachOf([pattern], assistants).length === 0).join(', ');

  function checkedPatterns(anyway: boolean): string[] {
    if (patterns.length === 0) throw new Refusal(t('keys.nameOne'), 'reach');
    if (!unmatched || anyway) return patterns;
    setQuestioned(unmatched);
    throw new Refusal(t('keys.unmatched', { names: leftToRight(unmatched) }));
  }

  function callsOf({ text }: Fields) {
    const rate = text('rate_limit').normalize('NFKC').trim();
    if (!/^\d+$/.test(rate)) throw new Refusal(t('keys.wholeNumber'), 'rate_limit');
    const actions = reach === 'every' ? undefined : checkedPatterns(Boolean(text('anyway')));
    return { rate_limit: Number(rate), actions, service: kind === 'service' };
  }

  async function create(fields: Fields) {
    const { text } = fields;
    const body = {
      name: text('name'),
      ...(calls ? callsOf(fields) : { audit: true }),
      expires_at: text('days')
        ? new Date(serverNow() + Number(text('days')) * 86_400_000).toISOString()
        : undefined,
    };
    onMade(await ok(api.POST('/v1/workspaces/{workspace}/keys', { params: { path }, body })));
  }

  return (
    <Form submit={t('keys.create')} onSubmit={create}>
      <TextInput
        name="name"
        label={t('common.name')}
        description={t('keys.nameHelp')}
        required
        data-autofocus
      />
      {isOwner && (
        <Radio.Group name="kind" label={t('keyKinds.kind')} value={kind} onChange={setKind}>
          <Stack gap="xs" mt="xs">
            {KINDS.map((value) => (
              <Radio
                key={value}
                value={value}
                label={t(`keyKinds.${value}`)}
                description={t(`keyKinds.${value}Help`)}
              />
            ))}
          </Stack>
        </Radio.Group>
      )}
      {calls && (
        <Radio.Group name="reach" label={t('keys.reach')} value={reach} onChange={setReach} required>
          <Stack gap="xs" mt="xs">
            <Radio value="some" label={t('keys.someActions')} required />
            <Radio
              value="every"
              label={t('keys.everyAction')}
              description={t('keys.everyActionHelp')}
              required
            />
          </Stack>
        </Radio.Group>
      )}
      {calls && reach === 'some' && (
        <TagsInput
          label={t('action.title')}
          description={t('keys.actionsHelp', { example: leftToRight('cloudflare/*') })}
          data={[
            ...assistants.map(({ id }) => `${id}/*`),
            ...assistants.flatMap(({ id, actions }) => actions.map((action) => `${id}/${action.id}`)),
          ]}
          limit={MOST_SUGGESTED}
          value={chosen}
          onChange={setChosen}
          searchValue={typed}
          onSearchChange={setTyped}
          // A tag that was added on blur would shift the submit button just as it is being pressed.
          acceptValueOnBlur={false}
          autoCapitalize="none"
          spellCheck={false}
        />
      )}
      <NativeSelect
        name="days"
        label={t('keys.lifetime')}
        data={[
          { value: '', label: t('keys.never') },
          ...LIFETIMES_IN_DAYS.map((value) => ({ value: String(value), label: days.format(value) })),
        ]}
      />
      {calls && (
        <TextInput name="rate_limit" label={t('keys.rate')} inputMode="numeric" defaultValue="600" required />
      )}
      {calls && reach === 'some' && unmatched && unmatched === questioned && (
        <Checkbox key={unmatched} name="anyway" label={t('keys.anyway')} />
      )}
    </Form>
  );
}

function MadeKey({ made, assistants, close }: { made: CreatedKey; assistants: Assistant[]; close(): void }) {
  const { t } = useTranslation();
  const reached = made.actions && reachOf(made.actions, assistants);
  return (
    <Stack>
      <Alert ref={useAttention(made)} tabIndex={-1} color="yellow" title={t('keys.once')} />
      <Copyable text={made.key} />
      <Facts
        facts={[
          [
            t('keys.reach'),
            made.audit ? (
              t('keyKinds.auditHelp')
            ) : !reached ? (
              t('keys.everyAction')
            ) : reached.length > 0 ? (
              <ManyNames names={reached} />
            ) : (
              t('keys.nothingYet')
            ),
          ],
        ]}
      />
      {!made.audit && <AgentLine made={made} name="tokenward" />}
      <Button onClick={close}>{t('common.done')}</Button>
    </Stack>
  );
}
