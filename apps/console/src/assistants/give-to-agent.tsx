import { Alert, Checkbox, Text } from '@mantine/core';
import type { Assistant, CreatedKey, Key } from '@tokenward/api';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { useFirstKeys } from '../api/queries';
import { AgentLine } from '../settings/agent-line';
import { isExpired } from '../settings/keys';
import { useWorkspace } from '../shell/workspace';
import { useAttention } from '../ui/focus';
import { type Fields, Form } from '../ui/form';
import { Section } from '../ui/page';

const reaches = (key: Key, assistant: string): boolean =>
  !isExpired(key) && (key.actions?.some((pattern) => pattern.startsWith(`${assistant}/`)) ?? true);

/** Makes a key for this Assistant in one step. Settings has the form with every choice. */
export function GiveToAgent({ assistant: { id } }: { assistant: Assistant }) {
  const { t } = useTranslation();
  const { me, path } = useWorkspace();
  const number = useFirstKeys(me.id).data?.items.filter((key) => reaches(key, id)).length;
  const [made, setMade] = useState<CreatedKey>();
  const madeRef = useAttention(made);
  async function create({ text }: Fields) {
    const body = text('every') ? { name: 'Agent' } : { name: `Agent for ${id}`, actions: [`${id}/*`] };
    setMade(await ok(api.POST('/v1/workspaces/{workspace}/keys', { params: { path }, body })));
  }
  return (
    <Section title={t('home.steps.key.title')} lead={t('keys.lead')}>
      {made ? (
        <>
          <AgentLine made={made} name={made.actions ? `tokenward-${id}` : 'tokenward'} />
          <Alert ref={madeRef} tabIndex={-1} color="yellow" title={t('token.lineOnce')}>
            {t('token.thenAsk')}
          </Alert>
        </>
      ) : (
        <Form submit={t('token.makeLine')} onSubmit={create}>
          {Boolean(number) && <Text size="sm">{t('token.reachedBy', { number })}</Text>}
          <Checkbox name="every" label={t('token.everyAssistant')} />
        </Form>
      )}
    </Section>
  );
}
